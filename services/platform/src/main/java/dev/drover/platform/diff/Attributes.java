package dev.drover.platform.diff;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code .gitattributes} says of some files. */
public final class Attributes {
  private final Map<String, Map<String, String>> byPath = new HashMap<>();

  private Attributes() {}

  public static Attributes of(GitRunner git, Collection<String> paths) {
    Attributes found = new Attributes();
    List<String> fields =
        paths.isEmpty() ? List.of() : git.fields(paths, "check-attr", "-z", "--stdin", "--all");
    for (int i = 0; i < fields.size(); i += 3) {
      found
          .byPath
          .computeIfAbsent(fields.get(i), first -> new HashMap<>())
          .put(fields.get(i + 1), fields.get(i + 2));
    }
    return found;
  }

  /** The name of the file's filter, such as {@code lfs}. */
  public @Nullable String filterOf(String path) {
    return has(path, "filter") && !valueOf(path, "filter").equals("set")
        ? valueOf(path, "filter")
        : null;
  }

  /** Whether git may store other bytes than the file's, apart from its line ends. */
  public boolean rewrites(String path) {
    return Stream.of("filter", "ident", "working-tree-encoding").anyMatch(name -> has(path, name));
  }

  /** Whether git stores a binary file's bytes as they are, and compares it as a binary file. */
  public boolean leavesBinaryAlone(String path) {
    String text = valueOf(path, "text");
    return !rewrites(path)
        && !has(path, "crlf")
        && !valueOf(path, "diff").equals("set")
        && !text.equals("set")
        && !(text.isEmpty() && has(path, "eol"));
  }

  private boolean has(String path, String name) {
    return !List.of("", "unset").contains(valueOf(path, name));
  }

  private String valueOf(String path, String name) {
    return byPath.getOrDefault(path, Map.of()).getOrDefault(name, "");
  }
}
