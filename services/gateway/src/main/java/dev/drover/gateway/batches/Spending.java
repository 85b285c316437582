package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Durations;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Failure;
import dev.drover.model.internal.Dollars;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Totals;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a batch has used: its results, and the tasks that have none yet. */
record Spending(Totals usage, Duration worked) {
  static Spending of(Progress progress, Map<Run, Session> tasks, Prices prices, Instant now) {
    List<Session> unrecorded =
        tasks.entrySet().stream()
            .filter(task -> !progress.hasResult(task.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    return new Spending(
        unrecorded.stream()
            .map(task -> prices.total(task.spending()))
            .reduce(progress.spent(), Totals::plus),
        unrecorded.stream()
            .map(task -> task.workedAt(now))
            .reduce(Duration.ofMillis(progress.workedMillis()), Duration::plus));
  }

  /** Why no more work may be done under that budget, if none may. */
  Optional<Failure> breachOf(@Nullable Budget budget) {
    Budget most = requireNonNullElse(budget, Budget.NONE);
    String limit = null;
    if (most.tokens() != null && usage.asUsage(null).tokens() >= most.tokens()) {
      limit = most.tokens() + " tokens";
    } else if (most.costUsd() != null
        && requireNonNullElse(usage.costUsd(), 0.0) >= most.costUsd()) {
      limit = Dollars.format(most.costUsd());
    } else if (most.time() != null && worked.compareTo(most.time()) >= 0) {
      limit = Durations.format(most.time());
    }
    return Optional.ofNullable(limit)
        .map(
            used ->
                new Failure(
                    ErrorCode.BUDGET_EXCEEDED.toString(),
                    "The batch has used up its budget of %s. To go on, retry it with a larger one."
                        .formatted(used)));
  }
}
