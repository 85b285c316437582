package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * One file of a diff.
 *
 * @param path from the top of the repository; a name that is not UTF-8 is quoted as git quotes it
 * @param oldPath where a renamed file was
 * @param added lines
 * @param removed lines
 * @param binary it has no lines to count
 * @param omitted why its content was not compared, and is in no patch
 */
public record ChangedFile(
    String path,
    @Nullable String oldPath,
    Status status,
    int added,
    int removed,
    boolean binary,
    @Nullable String omitted) {
  /** What happened to it. */
  public enum Status {
    ADDED,
    MODIFIED,
    DELETED,
    RENAMED,
    /** Only its executable bit has changed. */
    MODE
  }
}
