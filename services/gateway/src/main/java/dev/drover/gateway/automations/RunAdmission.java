package dev.drover.gateway.automations;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.users.Removals;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Acts as an automation's owner, and asks whether that owner may carry out a run's plan now. */
final class RunAdmission {
  private final SettingsLog settings;
  private final RunPlanning planning;
  private final AutomationWiring.Parts parts;

  RunAdmission(SettingsLog settings, RunPlanning planning, AutomationWiring.Parts parts) {
    this.settings = settings;
    this.planning = planning;
    this.parts = parts;
  }

  /**
   * The owner, with the lower of their role when they saved it and their role now. Throws unless
   * that lets them start work.
   */
  Caller ownerOf(StoredAutomation automation) {
    Caller then =
        new Caller(automation.owner(), automation.role(), null, null)
            .issued(automation.createdAt());
    if (Removals.voids(settings.current(), then)) {
      throw Problem.forbidden(
          "The automation's owner, %s, has been removed.".formatted(then.name()));
    }
    // Tokens expire, so someone who has none just now still counts as a member.
    UserRole now = parts.roleOf().apply(then.name()).orElse(UserRole.MEMBER);
    if (now == UserRole.VIEWER) {
      throw Problem.forbidden(
          "The automation's owner, %s, is only a viewer now.".formatted(then.name()));
    }
    return new Caller(then.name(), Collections.min(List.of(now, then.role())), null, null);
  }

  /** A request of the owner's. Each {@code step} of a run has an idempotency key of its own. */
  Call callFor(StoredAutomation automation, String run, String step) {
    return Call.onBehalfOf(ownerOf(automation), keyOf(run, step));
  }

  /** The id that the run's own task gets. */
  SessionId taskOf(StoredAutomation automation, String run) {
    return SessionCreation.idFor(Call.requestId(automation.owner(), keyOf(run, "start")));
  }

  /**
   * Checks a definition in full. What keeps a run waiting for a while is no reason to refuse it,
   * and nor is a credential that is yet to be stored.
   */
  Future<Void> admitDefinition(StoredAutomation automation) {
    return planning
        .checkForm(automation)
        .compose(plan -> admit(automation, plan.withoutPublishing()))
        .recover(
            failure ->
                Stream.of(
                            ErrorCode.AGENT_NOT_READY,
                            ErrorCode.BUDGET_EXCEEDED,
                            ErrorCode.NO_WORKERS)
                        .anyMatch(code -> code.matches(failure))
                    ? Future.succeededFuture()
                    : Future.failedFuture(failure));
  }

  /** It stores nothing. */
  Future<Void> admit(StoredAutomation automation, Plan plan) {
    Caller owner = ownerOf(automation);
    if (plan.batch() != null) {
      return parts.batches().admit(plan.batch(), owner);
    }
    if (plan.task() == null) {
      return Future.succeededFuture();
    }
    NewTask task = plan.newTask();
    Bounds.check(task);
    return parts
        .checkBlobs()
        .apply(task, owner)
        .compose(
            readable ->
                parts
                    .creation()
                    .admitWhole(
                        SessionId.random(),
                        task.session(),
                        owner,
                        id -> parts.tasks().admit(task, owner.name())))
        .compose(
            settings ->
                plan.publish() == null || plan.publish().pullRequest() == null
                    ? Future.succeededFuture()
                    : parts.pullRequests().checkForge(settings, owner.name()));
  }

  private static String keyOf(String run, String step) {
    return "automation/" + run + "/" + step;
  }
}
