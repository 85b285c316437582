package dev.drover.modules.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.drover.model.event.Payload.FileChanged;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link FileChanged} events, whose diff has the same form for every agent: unified hunks,
 * with no file header.
 */
public final class Diffs {
  private static final int CONTEXT_LINES = 3;

  /** Comparing takes quadratic time at worst, and happens on an agent's loop. */
  private static final int MAX_LINES = 5000;

  private static final int MAX_FILE_BYTES = 1 << 20;

  private Diffs() {}

  /**
   * What a write would do to a file as it now is. The diff is absent if the file is not shown.
   *
   * @param edit gives the new text for the old, which is empty for a new file
   * @see #textOf
   */
  public static FileChanged proposed(Path workspace, String path, UnaryOperator<String> edit) {
    return textOf(workspace, path)
        .map(before -> modified(path, before, edit.apply(before)))
        .orElseGet(
            () ->
                isMissing(workspace, path)
                    ? created(path, edit.apply(""))
                    : new FileChanged(path, "modified", null));
  }

  /**
   * The text of a regular file of at most 1 MiB, so that reading it cannot hold up a loop. A file
   * outside the workspace is never read: the worker can see what an agent's sandbox hides.
   */
  public static Optional<String> textOf(Path workspace, String path) {
    try {
      Path file = workspace.resolve(path).toRealPath();
      if (!file.startsWith(workspace.toRealPath()) || !Files.isRegularFile(file)) {
        return Optional.empty();
      }
      try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
        byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
        return bytes.length > MAX_FILE_BYTES
            ? Optional.empty()
            : Optional.of(new String(bytes, UTF_8)).filter(text -> text.indexOf(0) < 0);
      }
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  /** Whether nothing is there, not even a link. */
  public static boolean isMissing(Path workspace, String path) {
    try {
      return Files.notExists(workspace.resolve(path), LinkOption.NOFOLLOW_LINKS);
    } catch (InvalidPathException e) {
      return false;
    }
  }

  public static FileChanged created(String path, String content) {
    return new FileChanged(path, "created", between("", content));
  }

  public static FileChanged deleted(String path, String content) {
    return new FileChanged(path, "deleted", between(content, ""));
  }

  public static FileChanged modified(String path, String before, String after) {
    return new FileChanged(path, "modified", between(before, after));
  }

  private static @Nullable String between(String before, String after) {
    List<String> from = before.lines().toList();
    List<String> to = after.lines().toList();
    if (Math.min(from.size(), to.size()) == 0) {
      List<String> lines = from.isEmpty() ? to : from;
      String header =
          (from.isEmpty() ? "@@ -0,0 +1,%d @@\n" : "@@ -1,%d +0,0 @@\n").formatted(lines.size());
      return lines.isEmpty()
          ? null
          : lines.stream()
              .map(line -> (from.isEmpty() ? "+" : "-") + line + "\n")
              .collect(Collectors.joining("", header, ""));
    }
    if (Math.max(from.size(), to.size()) > MAX_LINES) {
      return null;
    }
    return UnifiedDiffUtils.generateUnifiedDiff(
            "", "", from, DiffUtils.diff(from, to), CONTEXT_LINES)
        .stream()
        .skip(2)
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }
}
