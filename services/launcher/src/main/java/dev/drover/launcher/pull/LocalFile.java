package dev.drover.launcher.pull;

import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user has at one path.
 *
 * @param forms each way in which git could store it: as it is, with its line ends converted, or as
 *     an LFS pointer. Empty if no file or link is there.
 * @param stamp changes when the file does
 */
record LocalFile(Set<Version> forms, String stamp) {
  static final LocalFile ABSENT = new LocalFile(Set.of(), "");

  boolean is(@Nullable Version version) {
    return version == null ? forms.isEmpty() : forms.contains(version);
  }

  /** That of {@link #ABSENT} for a directory too. */
  static String stampOf(Path file) {
    return Disk.attributes(file)
        .filter(found -> !found.isDirectory())
        .map(found -> found.fileKey() + " " + found.size() + " " + found.lastModifiedTime())
        .orElse(ABSENT.stamp());
  }
}
