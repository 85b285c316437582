package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.batches.BatchRecord.Cancel;
import dev.drover.gateway.batches.BatchRecord.Skip;
import dev.drover.gateway.batches.BatchRecord.Unpublished;
import dev.drover.gateway.tasks.Tasks;
import dev.drover.model.api.BatchItem.Status;
import dev.drover.model.event.Failure;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What is due next in a batch. Pure and level-triggered, as the controller's {@code Decider} is: a
 * step that was lost, or that another gateway made first, is simply decided again.
 */
final class BatchSteps {
  static final Failure OWNER_REMOVED = new Failure("cancelled", "The batch's owner was removed.");

  private static final Failure TASK_DELETED =
      new Failure("deleted", "Its task was deleted before its result was recorded.");

  /** One thing to do. A run has one at a time. */
  sealed interface Step {}

  /** Ends the latest round. */
  record CutShort(Cancel cancel) implements Step {}

  /** Gives up the cancelled runs that have no task. */
  record GiveUp(Skip skip) implements Step {}

  /** A step of one run. */
  sealed interface RunStep extends Step {
    Run run();
  }

  record Start(Run run) implements RunStep {}

  record Stop(Run run, String reason) implements RunStep {}

  record Collect(Run run, Session task) implements RunStep {}

  record Publish(Run run, String round) implements RunStep {}

  record Write(Run run, BatchRecord record) implements RunStep {}

  private final Progress progress;
  private final Map<Run, Session> tasks;

  /** {@code tasks} has those of the window that exist, and any of a skipped run. */
  BatchSteps(Progress progress, Map<Run, Session> tasks) {
    this.progress = progress;
    this.tasks = tasks;
  }

  List<Step> due(boolean ownerIsRemoved, Prices prices, Instant now) {
    Optional<Failure> why = reasonToCutShort(ownerIsRemoved, prices, now);
    if (why.isPresent()) {
      return List.of(new CutShort(new Cancel(progress.lastRound(), why.get())));
    }
    List<Step> steps = new ArrayList<>();
    progress.window().forEach(item -> stepOf(item).ifPresent(steps::add));
    tasks.forEach(
        (run, task) -> {
          if (progress.isSkipped(run) && task.phase() != Session.Phase.DELETED) {
            end(run, task, Tasks.CANCELLED).ifPresent(steps::add);
          }
        });
    progress.open().stream()
        .filter(
            item ->
                item.result() == null && item.cancel() != null && !tasks.containsKey(item.run()))
        .collect(
            Collectors.groupingBy(
                item -> requireNonNull(item.cancel()).why(),
                LinkedHashMap::new,
                Collectors.mapping(item -> requireNonNull(item.run()), Collectors.toList())))
        .forEach((cause, runs) -> steps.add(new GiveUp(new Skip(runs, Status.CANCELLED, cause))));
    return steps;
  }

  /**
   * A batch whose last task ends just past the budget has lost nothing, and so is not cut short.
   */
  private Optional<Failure> reasonToCutShort(boolean ownerIsRemoved, Prices prices, Instant now) {
    if (ownerIsRemoved
        && !progress.isDone()
        && progress.cancel().filter(cancel -> !cancel.isForBudget()).isEmpty()) {
      return Optional.of(OWNER_REMOVED);
    }
    return progress.cancel().isEmpty() && progress.open().stream().anyMatch(this::mayYetSpend)
        ? Spending.of(progress, tasks, prices, now).breachOf(progress.budget())
        : Optional.empty();
  }

  private boolean mayYetSpend(Progress.Item item) {
    Session task = tasks.get(item.run());
    return item.result() == null && (task == null || !isEnding(task));
  }

  private Optional<Step> stepOf(Progress.Item item) {
    Run run = requireNonNull(item.run());
    Cancel cancel = item.cancel();
    if (item.result() != null) {
      // What has been paid for and has passed is still published when the budget ends.
      return Optional.of(
          cancel == null || cancel.isForBudget()
              ? new Publish(run, item.round())
              : new Write(run, new Unpublished(run, item.round(), Status.CANCELLED, cancel.why())));
    }
    Session task = tasks.get(run);
    if (task == null) {
      return cancel == null ? Optional.of(new Start(run)) : Optional.empty();
    }
    if (task.phase() == Session.Phase.DELETED) {
      return Optional.of(new Write(run, new Skip(List.of(run), Status.FAILED, TASK_DELETED)));
    }
    return cancel == null && !task.hasStopped()
        ? Optional.empty()
        : end(
            run,
            task,
            cancel != null && cancel.isForBudget() ? Tasks.OVER_BUDGET : Tasks.CANCELLED);
  }

  private static Optional<Step> end(Run run, Session task, String reason) {
    return task.hasStopped()
        ? Optional.of(new Collect(run, task))
        : isEnding(task) ? Optional.empty() : Optional.of(new Stop(run, reason));
  }

  private static boolean isEnding(Session task) {
    return task.hasBegunToStop() || (task.result() != null && task.isSettled());
  }
}
