package dev.drover.launcher.batch;

import dev.drover.model.api.BatchCounts;
import dev.drover.model.api.ChangeSize;
import dev.drover.model.usage.Totals;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A batch's numbers as short text. */
final class Figures {
  private Figures() {}

  /** Such as {@code 120 succeeded, 3 failed, 4 running}. */
  static String counts(BatchCounts counts) {
    return Stream.of(
            Map.entry("succeeded", counts.succeeded()),
            Map.entry("failed", counts.failed()),
            Map.entry("cancelled", counts.cancelled()),
            Map.entry("running", counts.running()),
            Map.entry("queued", counts.queued()),
            Map.entry("held", counts.held()))
        .filter(count -> count.getValue() > 0)
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(Collectors.joining(", "));
  }

  static int ended(BatchCounts counts) {
    return counts.succeeded() + counts.failed() + counts.cancelled();
  }

  /** As {@code drover usage} writes it, and with a plus if some turns have no price. */
  static @Nullable String cost(Totals usage) {
    if (usage.costUsd() == null) {
      return usage.unpricedTurns() > 0 ? "unknown" : null;
    }
    return String.format(Locale.ROOT, "$%.4f", usage.costUsd())
        + (usage.unpricedTurns() > 0 ? "+" : "");
  }

  static String time(Duration time) {
    if (time.toMinutes() == 0) {
      return time.toSeconds() + "s";
    }
    return time.toHours() == 0
        ? time.toMinutes() + "m " + time.toSecondsPart() + "s"
        : time.toHours() + "h " + time.toMinutesPart() + "m";
  }

  static String changes(ChangeSize size) {
    return size.files() == 0
        ? "none"
        : "%s +%d -%d".formatted(some(size.files(), "file"), size.added(), size.removed());
  }

  /** Such as {@code 1 file} or {@code 2 files}. */
  static String some(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
