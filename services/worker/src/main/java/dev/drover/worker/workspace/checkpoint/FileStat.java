package dev.drover.worker.workspace.checkpoint;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * What the system says of a path, with no link followed. No program can set {@code changed}, so a
 * file with an equal one has the same bytes.
 *
 * @param mode the type and the permissions
 * @param modified in nanoseconds since 1970, as is {@code changed}
 */
record FileStat(int mode, long bytes, long modified, long changed, long inode) {
  private static final int TYPE = 0170000;

  static FileStat of(Path file) throws IOException {
    Map<String, Object> found =
        Files.readAttributes(file, "unix:mode,size,lastModifiedTime,ctime,ino", NOFOLLOW_LINKS);
    return new FileStat(
        (int) requireNonNull(found.get("mode")),
        (long) requireNonNull(found.get("size")),
        ((FileTime) requireNonNull(found.get("lastModifiedTime"))).to(TimeUnit.NANOSECONDS),
        ((FileTime) requireNonNull(found.get("ctime"))).to(TimeUnit.NANOSECONDS),
        (long) requireNonNull(found.get("ino")));
  }

  static Optional<FileStat> ifPresent(Path file) {
    try {
      return Optional.of(of(file));
    } catch (IOException missing) {
      return Optional.empty();
    }
  }

  long modifiedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(modified);
  }

  int type() {
    return mode & TYPE;
  }

  int permissions() {
    return mode & 0777;
  }

  boolean isDirectory() {
    return type() == 0040000;
  }

  boolean isFile() {
    return type() == 0100000;
  }

  boolean isLink() {
    return type() == 0120000;
  }

  /**
   * Whether any change after that time must alter this. Within one tick of the file system's clock
   * it need not, and some tick only every two seconds.
   */
  boolean isSettledAt(long millis) {
    return millis - TimeUnit.NANOSECONDS.toMillis(changed)
        > (changed % 1_000_000_000 == 0 ? 2000 : 20);
  }
}
