package dev.drover.launcher.batch;

import dev.drover.model.Text;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.usage.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a batch has come to and what to do next, as the lines that follow its report. */
final class Summary {
  private static final int CHECK_LINES = 10;
  private static final int NAMED_GLOBS = 5;

  private final BatchView batch;
  private final List<String> lines = new ArrayList<>();

  private Summary(BatchView batch) {
    this.batch = batch;
  }

  /** The batch has all its items. The lines are safe for a terminal. */
  static List<String> of(BatchView batch) {
    Summary summary = new Summary(batch);
    summary.totals();
    summary.denials();
    summary.unmatchedGlobs();
    if (batch.done()) {
      summary.failedCheck();
      Race.of(batch).ifPresentOrElse(summary::afterRace, summary::afterBatch);
    } else {
      summary.add("To follow it: drover batches show %s --wait", batch.id());
    }
    return summary.lines;
  }

  /** Whether a race has a winner, or else whether no item that was to run has gone wrong. */
  static boolean succeeded(BatchView batch) {
    return Race.of(batch).map(race -> race.winner().isPresent()).orElse(unsuccessful(batch) == 0);
  }

  static String state(BatchView batch) {
    return "%s is %s: %s.".formatted(batch.id(), batch.status(), Figures.counts(batch.counts()));
  }

  private static int unsuccessful(BatchView batch) {
    return batch.counts().failed() + batch.counts().cancelled();
  }

  private void totals() {
    Totals usage = batch.usage();
    add(
        "%s%s",
        state(batch), usage.costUsd() == null ? "" : " It has cost " + Figures.cost(usage) + ".");
    if (batch.reason() != null) {
      add("%s", batch.reason());
    }
    if (usage.unpricedTurns() > 0) {
      add(
          "The cost of %s is unknown%s.",
          Figures.some(usage.unpricedTurns(), "turn"),
          batch.agents().size() > 1 ? ", so the ranking cannot compare every cost" : "");
    }
  }

  private void denials() {
    List<BatchItem> denied = batch.items().stream().filter(item -> item.denied() > 0).toList();
    if (!denied.isEmpty()) {
      add(
          "%s had requests denied, so work may be missing. See what was denied: drover logs %s",
          Figures.some(denied.size(), "task"), denied.get(0).task());
      add("To let the agents work, start a new one with --approvals allow, or a wider policy.");
    }
  }

  private void unmatchedGlobs() {
    batch.items().stream()
        .flatMap(item -> Stream.ofNullable(item.check()))
        .flatMap(check -> check.unmatched().stream())
        .collect(Collectors.groupingBy(glob -> glob, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .limit(NAMED_GLOBS)
        .forEach(
            glob ->
                add(
                    "The glob '%s' of --protect matched no file in %s. Is it mistyped?",
                    glob.getKey(), Figures.some(glob.getValue(), "task")));
  }

  /** One is enough to show a check that is itself wrong. */
  private void failedCheck() {
    for (BatchItem item : batch.items()) {
      if (!succeeded(batch) && item.check() != null && !item.check().passed()) {
        List<String> output = item.check().output().strip().lines().toList();
        if (!output.isEmpty()) {
          add("The check of %s ended with:", item.task());
          output.stream()
              .skip(Math.max(0, output.size() - CHECK_LINES))
              .forEach(line -> add("  | %s", line));
          return;
        }
      }
    }
  }

  private void afterBatch() {
    batch.items().stream()
        .filter(Summary::hasChanges)
        .findFirst()
        .ifPresent(item -> add("To see a task's changes: drover diff %s", item.task()));
    batch.items().stream()
        .filter(item -> item.status() == BatchItem.Status.FAILED && item.task() != null)
        .filter(item -> !endedWith(item, BatchItem.PUBLISH_FAILED))
        .findFirst()
        .ifPresent(item -> add("To see why a task failed: drover logs %s", item.task()));
    if (unsuccessful(batch) > 0) {
      add("To run the %d that did not succeed again: %s", unsuccessful(batch), retry());
    }
    if (batch.items().stream().anyMatch(item -> endedWith(item, BatchItem.PUBLISH_FAILED))) {
      add(
          "Work that has passed is only published again. If its branch is taken: drover batches retry %s --branch NAME --wait",
          batch.id());
    }
    if (batch.counts().held() > 0) {
      add(
          "The trial is over. To run the other %d: drover batches resume %s --wait",
          batch.counts().held(), batch.id());
    }
  }

  private void afterRace(Race race) {
    // A fork's own diff also has what its session had changed.
    String base = batch.from() == null ? "" : " --base start";
    batch.items().stream()
        .filter(Summary::hasChanges)
        .forEach(
            item ->
                add(
                    "To see what %s changed: drover diff %s%s",
                    race.entrant(item), item.task(), base));
    race.winner().ifPresentOrElse(winner -> won(race, winner), this::noWinner);
  }

  private void won(Race race, BatchItem winner) {
    String agent = race.entrant(winner);
    if (winner.check() == null) {
      add("Nothing was checked. With --verify COMMAND, the ranking says whose work passes.");
    }
    if (winner.published() != null) {
      add("%s wins. Its work is on the branch %s.", agent, winner.published().branch());
    } else if (batch.from() != null) {
      add(
          "%s wins. To go on from its work in a new session: drover batches keep %s",
          agent, batch.id());
    } else if (winner.changes() != null && !hasChanges(winner)) {
      add("%s wins, but changed nothing. To read its answer: drover task %s", agent, winner.task());
    } else {
      // A clone's branch is of no use until it is pushed.
      String push = winner.repo() == null ? "" : " --push";
      add("%s wins. To keep its work: drover batches keep %s%s", agent, batch.id(), push);
    }
  }

  private void noWinner() {
    add("No agent passed. To run them again: %s", retry());
    add("To keep one's work all the same: drover batches keep %s --agent AGENT", batch.id());
  }

  private String retry() {
    boolean isSpent =
        batch.budget() != null
            && batch.items().stream()
                .anyMatch(item -> endedWith(item, ErrorCode.BUDGET_EXCEEDED.toString()));
    return "drover batches retry "
        + batch.id()
        + " --wait"
        + (isSpent ? ", with a larger --max-cost, --max-tokens or --max-time" : "");
  }

  private static boolean endedWith(BatchItem item, String code) {
    return item.error() != null && item.error().code().equals(code);
  }

  private static boolean hasChanges(BatchItem item) {
    return item.changes() != null && item.changes().files() > 0;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is no dependency of this module.
  private void add(String format, @Nullable Object... values) {
    lines.add(Text.printable(format.formatted(values)).replace('\n', ' '));
  }
}
