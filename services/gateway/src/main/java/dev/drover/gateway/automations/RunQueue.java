package dev.drover.gateway.automations;

import dev.drover.gateway.automations.RunRecord.Cancelled;
import dev.drover.gateway.automations.RunRecord.Source;
import dev.drover.model.SessionId;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationRun.Cause;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Says what is due for an automation's runs that have no plan yet. Pure. Runs start in the order in
 * which they fired, except that a run which waits for its own issue holds up no other.
 */
final class RunQueue {
  private static final int VETTED_AT_ONCE = 8;

  enum Action {
    /** Ask the forge whether whoever caused it has write access. */
    VET,
    SKIP,
    PLAN
  }

  record Step(Run run, Action action) {}

  private RunQueue() {}

  /**
   * @param isVetted whether the forge has vouched for a run
   * @param planning the runs whose plans are being made, which have their places already
   * @param isBusy whether a session has work
   */
  static List<Step> due(
      AutomationState state,
      Predicate<Run> isVetted,
      Set<Run> planning,
      Predicate<SessionId> isBusy) {
    Set<Run> atWork = new HashSet<>(state.runs().planned());
    planning.stream().filter(Run::isOpen).forEach(atWork::add);
    int room = state.stored().concurrency() - atWork.size();
    Set<String> takenThreads = new HashSet<>();
    atWork.forEach(run -> run.thread().ifPresent(takenThreads::add));
    boolean skips = state.asked().overlap() == Automation.Overlap.SKIP;
    boolean isPaused = state.isPaused();
    boolean vets = state.asksForWriteAccess();

    List<Step> steps = new ArrayList<>();
    int unvetted = 0;
    for (Run run : state.runs().open()) {
      if (unvetted == VETTED_AT_ONCE || (room <= 0 && !skips && !vets)) {
        break;
      }
      Cause cause = run.fired().cause();
      if (atWork.contains(run) || run.has(Cancelled.class) || (isPaused && cause != Cause.MANUAL)) {
        continue;
      }
      if (vets && cause == Cause.DELIVERY && run.source().isPresent() && !isVetted.test(run)) {
        steps.add(new Step(run, Action.VET));
        unvetted++;
      }
      // Whether there is room for a run depends on those before it.
      if (unvetted > 0 || (room <= 0 && !skips)) {
        continue;
      }
      boolean isNext = run.thread().map(takenThreads::add).orElse(true);
      boolean isComment = run.source().filter(Source::hasComment).isPresent();
      if (isComment && !isNext) {
        continue;
      }
      Optional<SessionId> continued =
          run.thread().filter(any -> isComment).flatMap(state::latestIn).flatMap(Run::session);
      if (room <= 0 && continued.isEmpty()) {
        steps.add(new Step(run, Action.SKIP));
      } else if (room > 0 && isNext && continued.filter(isBusy).isEmpty()) {
        steps.add(new Step(run, Action.PLAN));
        room--;
      }
    }
    return steps;
  }
}
