package dev.drover.platform.checkpoint;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.platform.disk.FileNames;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint says of one path.
 *
 * @param path as {@link FileNames} writes it
 * @param mode the permission bits, such as 0755
 * @param modified in milliseconds since 1970; 0 if it does not matter
 * @param text what its {@link Kind} says
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Entry(
    String path,
    Kind kind,
    int mode,
    long bytes,
    long modified,
    @Nullable Content content,
    @Nullable String text) {
  /** What is at the path. */
  public enum Kind {
    FILE,
    DIRECTORY,
    /** The text is its target. */
    LINK,
    /** Nothing, although the base has something there. */
    ABSENT,
    /** The file that the base's LFS pointer stands for. The text is its SHA-256. */
    LFS,
    /** A file of git's that may name the workspace's directory, which a restore changes. */
    POINTER,
    /** Git's index, as the input to {@code update-index --index-info} that makes it of the base. */
    STAGED,
    /** Something that could not be saved. The text says why. */
    UNSAVED
  }

  public static Entry absent(String path) {
    return new Entry(path, Kind.ABSENT, 0, 0, 0, null, null);
  }

  public static Entry link(String path, String target) {
    return new Entry(path, Kind.LINK, 0, 0, 0, null, target);
  }

  public static Entry unsaved(String path, long bytes, long modified, String reason) {
    return new Entry(path, Kind.UNSAVED, 0, bytes, modified, null, reason);
  }

  public boolean isExecutable() {
    return (mode & 0100) != 0;
  }

  /** Whether only its time may differ. That of a file which was not read is all that is known. */
  public boolean holdsSameAs(Entry other) {
    return equals(other)
        || (kind != Kind.UNSAVED
            && other.equals(new Entry(path, kind, mode, bytes, other.modified, content, text)));
  }

  Entry withContent(Content other) {
    return new Entry(path, kind, mode, bytes, modified, other, text);
  }
}
