package dev.drover.agent.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Text;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Bounds the changes of an approval, which stay in the session's state until it is answered. */
final class ChangePreviews {
  private static final int MAX_BYTES = 64 * 1024;
  private static final int MAX_FILES = 50;
  private static final int PATH_CHARS = 300;

  /** In a unified diff, a line that starts with a backslash is a remark. */
  private static final String CUT = "\\ The diff is cut here. Lines not shown: %d\n";

  private static final int CUT_BYTES = CUT.length() + 10;

  private ChangePreviews() {}

  /** Small diffs stay whole, and the large ones share what is left. */
  static InteractionRequested bounded(InteractionRequested asked, UnaryOperator<String> shownPath) {
    List<FileChanged> all = asked.changes();
    FileChanged[] shown =
        all.stream()
            .limit(MAX_FILES)
            .map(
                file ->
                    new FileChanged(
                        Text.abbreviate(shownPath.apply(file.path()), PATH_CHARS),
                        file.change(),
                        file.diff()))
            .toArray(FileChanged[]::new);
    List<Integer> smallestFirst =
        IntStream.range(0, shown.length)
            .boxed()
            .sorted(Comparator.comparingInt(index -> bytes(shown[index].diff())))
            .toList();
    int room = MAX_BYTES - List.of(shown).stream().mapToInt(file -> bytes(file.path())).sum();
    int files = shown.length;
    for (int index : smallestFirst) {
      FileChanged file = shown[index];
      String diff = cut(file.diff(), room / files--);
      room -= bytes(diff);
      shown[index] = new FileChanged(file.path(), file.change(), diff);
    }
    InteractionRequested bounded = asked.withChanges(List.of(shown));
    if (all.size() == shown.length) {
      return bounded;
    }
    String more = "Only %d of its %d changed files are shown.".formatted(shown.length, all.size());
    return bounded.withWarning(asked.warning() == null ? more : asked.warning() + "\n" + more);
  }

  /** Cuts only between lines, since half of a secret would escape redaction. */
  private static @Nullable String cut(@Nullable String diff, int room) {
    if (diff == null || bytes(diff) <= room) {
      return diff;
    }
    byte[] whole = diff.getBytes(UTF_8);
    int end = Math.max(0, room - CUT_BYTES);
    while (end > 0 && whole[end - 1] != '\n') {
      end--;
    }
    String kept = new String(whole, 0, end, UTF_8);
    return kept + CUT.formatted(diff.substring(kept.length()).lines().count());
  }

  private static int bytes(@Nullable String text) {
    return text == null ? 0 : text.getBytes(UTF_8).length;
  }
}
