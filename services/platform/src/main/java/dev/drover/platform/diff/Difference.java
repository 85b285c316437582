package dev.drover.platform.diff;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One path on the two sides of a diff. A side is null if it has nothing there.
 *
 * @param omitted why the path's content is not compared; the versions then only say that it exists
 */
public record Difference(
    String path, @Nullable Version from, @Nullable Version to, @Nullable String omitted) {
  /** Stands for content that git was not given. */
  public static final Version UNKNOWN = new Version(Version.FILE, "unknown");

  /** From a line of git's raw format, which is {@code :MODE MODE ID ID STATUS}. */
  public static Difference parse(String header, String path) {
    List<String> words = List.of(header.substring(1).split(" "));
    return new Difference(
        path,
        Version.parse(words.get(0), words.get(2)),
        Version.parse(words.get(1), words.get(3)),
        null);
  }

  /** The same, seen from above. The empty path is the directory itself. */
  public Difference under(String directory) {
    return new Difference(path.isEmpty() ? directory : directory + "/" + path, from, to, omitted);
  }

  public Difference followedBy(Difference next) {
    return new Difference(path, from, next.to, next.omitted);
  }

  public boolean isReal() {
    return omitted != null || !Objects.equals(from, to);
  }

  public Difference omittedAs(@Nullable String reason) {
    return new Difference(path, from, to, reason);
  }
}
