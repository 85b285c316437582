package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * One file of a diff.
 *
 * @param path from the top of the repository; a name that is not UTF-8 is quoted as git quotes it
 * @param oldPath where a renamed file was
 * @param added how many lines were added
 * @param removed how many lines were removed
 * @param binary the file is binary, so it has no lines to count
 * @param omitted why the file's content was not compared, and is in no patch
 * @param oldMode git's mode before the change, if the file was there and its mode was not 100644
 * @param mode git's mode after the change, if it is not 100644: 100755 is executable, 120000 a link
 *     and 160000 a submodule
 * @param fingerprint changes whenever either side of the file does; absent if it was omitted, or an
 *     earlier release made the list
 */
public record ChangedFile(
    String path,
    @Nullable String oldPath,
    Status status,
    int added,
    int removed,
    boolean binary,
    @Nullable String omitted,
    @Nullable String oldMode,
    @Nullable String mode,
    @Nullable String fingerprint) {
  /** What happened to the file. */
  public enum Status {
    ADDED,
    MODIFIED,
    DELETED,
    RENAMED,
    /** Only its executable bit has changed. */
    MODE
  }
}
