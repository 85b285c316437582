package dev.drover.gateway.automations;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.api.Trigger;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Decides whether an event fires an automation, and makes the run's plan. */
final class RunPlanning {
  private final FairExecutor expressions;
  private final RunRepositories repositories;
  private final SessionLookup sessions;

  RunPlanning(Context context, RunRepositories repositories, SessionLookup sessions) {
    this.expressions =
        new FairExecutor(
            context,
            new FairExecutor.Shares("filters and templates", 4, 1, Duration.ofSeconds(30)));
    this.repositories = repositories;
    this.sessions = sessions;
  }

  /** Why the automation's trigger, if it has one, does not let the event pass. */
  Future<Optional<DeliveryFilter.Objection>> filter(
      StoredAutomation automation, FiringEvent event) {
    Trigger trigger = automation.asked().trigger();
    Workspace workspace = repositories.workspaceOf(automation.asked());
    return trigger == null
        ? Future.succeededFuture(Optional.empty())
        : evaluate(automation, () -> DeliveryFilter.objectionTo(event, trigger, workspace));
  }

  /** The run whose task a comment continues, if that task is still open. */
  Future<Optional<Run>> sessionFor(AutomationState state, RunRecord.@Nullable Source source) {
    Optional<Run> earlier =
        Optional.ofNullable(source)
            .filter(RunRecord.Source::hasComment)
            .flatMap(RunRecord.Source::thread)
            .flatMap(state::latestIn);
    return earlier
        .flatMap(Run::session)
        .map(id -> sessions.find(id, task -> false))
        .orElseGet(() -> Future.succeededFuture(Optional.empty()))
        .map(
            found ->
                found
                    .filter(task -> task.staysOpen() && !task.hasBegunToStop())
                    .flatMap(open -> earlier));
  }

  /** {@code earlier} is the run whose task this one continues. */
  Future<Plan> plan(AutomationState state, String run, FiringEvent event, Optional<Run> earlier) {
    StoredAutomation stored = state.stored();
    Workspace projects = repositories.projectsWorkspace(state.asked());
    if (earlier.isPresent()) {
      String branch = state.branchOf(earlier.get()).orElse(null);
      return evaluate(stored, () -> new Planner(stored, event, run, projects).continuation(branch));
    }
    return repositories
        .withCommit(stored, event)
        .compose(
            whole -> evaluate(stored, () -> new Planner(stored, whole, run, projects).newWork()));
  }

  /** Checks a definition's form, and returns the plan of a sample run. */
  Future<Plan> checkForm(StoredAutomation automation) {
    Workspace projects = repositories.projectsWorkspace(automation.asked());
    return evaluate(automation, () -> AutomationForm.check(automation, projects));
  }

  /** CEL can be slow on purpose, so each owner's has one thread, which serves nothing else. */
  private <T> Future<T> evaluate(StoredAutomation automation, Callable<T> work) {
    return expressions
        .run(Requester.patient(automation.owner()), work)
        .recover(
            failure ->
                Future.failedFuture(
                    ErrorCode.TOO_SLOW.matches(failure)
                        ? Problem.invalid(String.valueOf(failure.getMessage()))
                        : failure));
  }
}
