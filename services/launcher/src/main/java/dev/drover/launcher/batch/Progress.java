package dev.drover.launcher.batch;

import dev.drover.model.Text;
import dev.drover.model.api.BatchCounts;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Tells how a batch stands, why it waits, and its first failures. It asks for a few items at most,
 * so a large batch costs no more than a small one.
 */
final class Progress implements Consumer<BatchView>, AutoCloseable {
  /** The first items of the batch that have a status. */
  @FunctionalInterface
  interface Items {
    List<BatchItem> first(BatchItem.Status status, int limit);
  }

  /** Between two plain lines, and between two looks at what waits. */
  private static final Duration PAUSE = Duration.ofSeconds(5);

  private static final int MAX_TOLD = 10;
  private static final int BAR_CHARS = 20;
  private static final int LINE_CHARS = 400;
  private static final String ERASE_LINE = "\r\033[K";

  /** A line that wrapped could not be erased. */
  private static final String UNWRAPPED = "\033[?7l%s\033[?7h\r";

  private final PrintStream out;
  private final boolean isLive;
  private final InstantSource clock;
  private final Items items;
  private final Instant began;
  private final Set<Integer> toldFailures = new HashSet<>();
  private Set<String> toldWaits = Set.of();
  private List<String> itemWaits = List.of();
  private int knownFailures;
  private String lastLine = "";
  private Instant nextLine = Instant.MIN;
  private Instant nextLook;

  /** If {@code isLive}, one line is drawn again and again. */
  Progress(PrintStream out, boolean isLive, InstantSource clock, Items items) {
    this.out = out;
    this.isLive = isLive;
    this.clock = clock;
    this.items = items;
    this.began = clock.instant();
    this.nextLook = began.plus(PAUSE);
  }

  @Override
  public void accept(BatchView batch) {
    Instant now = clock.instant();
    tellFailures(batch.counts().failed());
    if (!now.isBefore(nextLook)) {
      itemWaits = lookAtWaits();
      nextLook = now.plus(PAUSE);
    }
    tellWaits(batch);
    BatchCounts counts = batch.counts();
    int due = Math.max(1, counts.total() - counts.held());
    String line =
        "%d/%d: %s%s"
            .formatted(
                Figures.ended(counts),
                due,
                Figures.counts(counts),
                batch.usage().costUsd() == null ? "" : ", " + Figures.cost(batch.usage()));
    if (isLive) {
      int full = BAR_CHARS * Figures.ended(counts) / due;
      String bar = "[" + "#".repeat(full) + "-".repeat(BAR_CHARS - full) + "] ";
      String time = Figures.time(Duration.between(began, now));
      out.print(ERASE_LINE + UNWRAPPED.formatted(bar + line + ", " + time));
      out.flush();
    } else if (!line.equals(lastLine) && !now.isBefore(nextLine)) {
      out.println(line);
      lastLine = line;
      nextLine = now.plus(PAUSE);
    }
  }

  /** Leaves the terminal's line empty. */
  @Override
  public void close() {
    if (isLive) {
      out.print(ERASE_LINE);
      out.flush();
    }
  }

  private void tellFailures(int failed) {
    if (failed == knownFailures || toldFailures.size() == MAX_TOLD) {
      return;
    }
    knownFailures = failed;
    for (BatchItem item : items.first(BatchItem.Status.FAILED, MAX_TOLD)) {
      if (toldFailures.size() < MAX_TOLD && toldFailures.add(item.index())) {
        tell(item.key() + " failed. " + (item.error() == null ? "" : item.error().message()));
      }
    }
  }

  private List<String> lookAtWaits() {
    return Stream.concat(
            items.first(BatchItem.Status.PENDING, MAX_TOLD).stream()
                .filter(item -> item.reason() != null)
                .map(item -> "A task waits. " + item.reason()),
            items.first(BatchItem.Status.WAITING, MAX_TOLD).stream()
                .map(item -> item.key() + " waits for a person: drover attach " + item.task()))
        .toList();
  }

  /** Each is told once for as long as it lasts. */
  private void tellWaits(BatchView batch) {
    Set<String> waits = new LinkedHashSet<>();
    if (batch.reason() != null) {
      waits.add(batch.reason());
    }
    waits.addAll(itemWaits);
    waits.stream().filter(wait -> !toldWaits.contains(wait)).forEach(this::tell);
    toldWaits = waits;
  }

  private void tell(String sentence) {
    out.println((isLive ? ERASE_LINE : "") + Text.oneLine(sentence, LINE_CHARS));
  }
}
