package dev.drover.gateway.automations;

import dev.drover.gateway.automations.RunRecord.Outcome;
import dev.drover.gateway.automations.RunRecord.Source;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.Trigger;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An automation's definition as it was looked up, and its runs as they are. */
record AutomationState(StoredAutomation stored, RunHistory runs) {
  static final String PAUSED = "The automation is paused.";

  /** For one session. Another bot that answers each reply would otherwise never stop. */
  static final int MAX_COMMENTS = 50;

  private static final int MAX_WAITING = 10_000;
  private static final long MAX_WAITING_BYTES = 32 << 20;

  Automation asked() {
    return stored.asked();
  }

  /** The last of the failures for which Drover has paused it. */
  Optional<Run> pausedBy() {
    return runs.pausedBy(stored.period());
  }

  Optional<String> pausedReason() {
    return pausedBy()
        .map(
            run ->
                "%d runs in a row have failed. The last: %s"
                    .formatted(
                        RunHistory.FAILURES_TO_PAUSE,
                        run.outcome().map(Outcome::reason).orElse("")));
  }

  boolean isPaused() {
    return stored.isPausedByAPerson() || pausedBy().isPresent();
  }

  boolean isFull() {
    return runs.open().size() >= MAX_WAITING || runs.bytes() >= MAX_WAITING_BYTES;
  }

  boolean takesComments() {
    Trigger trigger = asked().trigger();
    return trigger != null && !trigger.ignoreComments() && asked().task() != null;
  }

  /** The run whose session a comment on that issue goes to, unless the issue was closed since. */
  Optional<Run> latestIn(String thread) {
    Run latest = null;
    int comments = 0;
    for (Run run : runs.inThread(thread)) {
      if (run.session().isPresent()) {
        comments = latest != null && latest.session().equals(run.session()) ? comments + 1 : 0;
        latest = run;
      } else if (run.source().filter(Source::closes).isPresent()) {
        latest = null;
      }
    }
    return takesComments() && comments < MAX_COMMENTS
        ? Optional.ofNullable(latest)
        : Optional.empty();
  }

  /** Whether it is a comment that may find a session, once the runs before it have started. */
  boolean mayContinueWith(@Nullable Source source) {
    return source != null
        && source.hasComment()
        && takesComments()
        && source
            .thread()
            .filter(
                thread ->
                    latestIn(thread).isPresent()
                        || runs.inThread(thread).stream().anyMatch(Run::isOpen))
            .isPresent();
  }

  /** Where the run's task has published, in that run or another. */
  Optional<String> branchOf(Run run) {
    return run.thread().stream()
        .flatMap(thread -> runs.inThread(thread).stream())
        .filter(other -> other.session().equals(run.session()))
        .flatMap(other -> other.ended().map(RunRecord.Ended::branch).stream())
        .findFirst();
  }

  /**
   * For a run whose delivery only lists labels: those that the last such delivery before it had.
   */
  List<String> labelsBefore(Run run) {
    return run.thread().filter(any -> run.source().map(Source::labels).isPresent()).stream()
        .flatMap(thread -> runs.inThread(thread).stream())
        .takeWhile(other -> !other.equals(run))
        .flatMap(other -> other.source().map(Source::labels).stream())
        .reduce(List.of(), (earlier, later) -> later);
  }

  /**
   * Whether the run's issue or pull request has been closed since it fired, and not opened again.
   */
  boolean isClosedSince(Run run) {
    return run.thread().stream()
        .flatMap(thread -> runs.inThread(thread).stream())
        .dropWhile(other -> !other.equals(run))
        .skip(1)
        .flatMap(other -> other.source().stream())
        .filter(source -> source.closes() || source.type().endsWith(".reopened"))
        .reduce((earlier, later) -> later)
        .filter(Source::closes)
        .isPresent();
  }

  boolean asksForWriteAccess() {
    Trigger trigger = asked().trigger();
    return trigger != null && trigger.kind() != Trigger.Kind.GENERIC && !trigger.anyone();
  }

  AutomationRun viewOf(Run run) {
    return run.view(isPaused() ? PAUSED : null);
  }
}
