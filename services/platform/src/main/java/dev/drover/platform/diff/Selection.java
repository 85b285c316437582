package dev.drover.platform.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one answer needs of a comparison. The other files are not read, so one file's patch costs
 * little in a change of thousands.
 *
 * @param path a file or a directory, or with null everything
 */
public record Selection(@Nullable String path, Purpose purpose) {
  public static final Selection WHOLE_PATCH = new Selection(null, Purpose.PATCH);

  /** What the answer is. */
  public enum Purpose {
    LIST,
    PATCH,
    CONTENT
  }

  /** Also true of a directory that holds the path, as an omitted one stands for its files. */
  public boolean selects(String file) {
    return path == null || Comparison.isUnder(path, file) || Comparison.isUnder(file, path);
  }

  /**
   * The selected paths. If one of them may be half of a rename, git also needs every added and
   * deleted file, to pair them as it does in the whole diff.
   *
   * @param outline every difference; its versions only say whether the file exists
   */
  public Set<String> neededOf(List<Difference> outline) {
    List<Difference> halves =
        outline.stream().filter(each -> each.from() == null || each.to() == null).toList();
    boolean mayBeRenamed =
        purpose != Purpose.CONTENT
            && halves.stream().anyMatch(each -> selects(each.path()))
            && halves.stream().anyMatch(each -> each.from() == null)
            && halves.stream().anyMatch(each -> each.to() == null);
    return outline.stream()
        .filter(
            each ->
                selects(each.path())
                    || (mayBeRenamed && (each.from() == null || each.to() == null)))
        .map(Difference::path)
        .collect(Collectors.toSet());
  }

  /**
   * Whether a {@link #standInFor stand-in} will do for a file of this size. A list says no more of
   * a large file than that it is binary.
   */
  public boolean takesStandIn(long bytes) {
    return purpose == Purpose.LIST && bytes > Comparison.MAX_TEXT_BYTES;
  }

  /** A few binary bytes, which are equal for two files only if their identities are. */
  public static byte[] standInFor(String identity) {
    return ("\0" + identity).getBytes(UTF_8);
  }
}
