package dev.drover.modules.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.Change;
import com.github.difflib.algorithm.myers.MyersDiff;
import com.github.difflib.patch.DeltaType;
import com.github.difflib.patch.Patch;
import dev.drover.model.event.Payload.FileChanged;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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

  private static final int MAX_DIFFERENCES = 1000;

  private static final int MAX_FILE_BYTES = 1 << 20;

  private Diffs() {}

  /**
   * What a write would do to a file as it now is.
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
                    : overwritten(path, edit.apply("")));
  }

  /** The new text of a file whose present text is not known. */
  public static FileChanged overwritten(String path, String content) {
    return new FileChanged(
        path,
        "modified",
        requireNonNullElse(between("", content), "")
            + "\\ The text that this replaces is not shown.\n");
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
    return UnifiedDiffUtils.generateUnifiedDiff(
            "", "", from, Patch.generate(from, to, changes(from, to)), CONTEXT_LINES)
        .stream()
        .skip(2)
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }

  /** If comparing would take long, all between the first and the last difference is one change. */
  private static List<Change> changes(List<String> from, List<String> to) {
    int shorter = Math.min(from.size(), to.size());
    int head = 0;
    while (head < shorter && from.get(head).equals(to.get(head))) {
      head++;
    }
    int tail = 0;
    while (head + tail < shorter
        && from.get(from.size() - 1 - tail).equals(to.get(to.size() - 1 - tail))) {
      tail++;
    }
    int start = head;
    List<String> removed = from.subList(start, from.size() - tail);
    List<String> added = to.subList(start, to.size() - tail);
    if (Math.max(removed.size(), added.size()) > MAX_LINES
        || countMissing(removed, added) + countMissing(added, removed) > MAX_DIFFERENCES) {
      return List.of(
          new Change(DeltaType.CHANGE, start, start + removed.size(), start, start + added.size()));
    }
    return new MyersDiff<String>()
        .computeDiff(removed, added, null).stream()
            .map(
                change ->
                    new Change(
                        change.deltaType,
                        start + change.startOriginal,
                        start + change.endOriginal,
                        start + change.startRevised,
                        start + change.endRevised))
            .toList();
  }

  private static long countMissing(List<String> lines, List<String> others) {
    Set<String> known = new HashSet<>(others);
    return lines.stream().filter(line -> !known.contains(line)).count();
  }
}
