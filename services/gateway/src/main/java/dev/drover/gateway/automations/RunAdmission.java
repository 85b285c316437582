package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.users.Removals;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.Project;
import dev.drover.model.api.Trigger;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Bounds;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a run's plan, and asks whether its automation's owner may carry that out now. */
final class RunAdmission {
  private final Context context;
  private final SettingsLog settings;
  private final AutomationWiring.Parts parts;

  RunAdmission(Context context, SettingsLog settings, AutomationWiring.Parts parts) {
    this.context = context;
    this.settings = settings;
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
    return new Call(ownerOf(automation), keyOf(run, step), null, Promise.<Void>promise().future());
  }

  /** The id that the run's own task gets. */
  SessionId taskOf(StoredAutomation automation, String run) {
    return SessionId.derivedFrom(Ids.digest(automation.owner(), keyOf(run, "start")));
  }

  /** The workspace that the task, or else its project, names in full. */
  private @Nullable Workspace workspaceOf(Automation automation) {
    JsonNode own = automation.task() == null ? Json.object() : automation.task();
    if (!own.hasNonNull("workspace")) {
      return projectsWorkspace(automation);
    }
    return own.path("workspace").hasNonNull("url")
        ? Workspace.cloneOf(own.path("workspace").path("url").asText())
        : null;
  }

  private @Nullable Workspace projectsWorkspace(Automation automation) {
    return Optional.ofNullable(automation.task())
        .flatMap(task -> settings.current().findProject(task.path("project").asText()))
        .map(Project::workspace)
        .orElse(null);
  }

  /** Why the automation's trigger, if it has one, does not let the event pass. */
  Future<Optional<DeliveryFilter.Objection>> filter(Automation automation, FiringEvent event) {
    Trigger trigger = automation.trigger();
    Workspace workspace = workspaceOf(automation);
    return trigger == null
        ? Future.succeededFuture(Optional.empty())
        : context.executeBlocking(
            () -> DeliveryFilter.objectionTo(event, trigger, workspace), false);
  }

  /** {@code earlier} is the run whose task this one continues. */
  Future<Plan> plan(AutomationState state, String run, FiringEvent event, Optional<Run> earlier) {
    Planner planner = new Planner(state.stored(), event, run, projectsWorkspace(state.asked()));
    String branch = earlier.flatMap(state::branchOf).orElse(null);
    return context.executeBlocking(
        () -> earlier.isPresent() ? planner.continuation(branch) : planner.newWork(), false);
  }

  /**
   * Checks a definition in full. What keeps a run waiting for a while is no reason to refuse it,
   * and nor is a credential that is yet to be stored.
   */
  Future<Void> admitDefinition(StoredAutomation automation) {
    Workspace projects = projectsWorkspace(automation.asked());
    return context
        .executeBlocking(() -> AutomationForm.check(automation, projects), false)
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

  /** The run whose task a comment continues, if that task is still open. */
  Future<Optional<Run>> sessionFor(AutomationState state, RunRecord.@Nullable Source source) {
    Optional<Run> earlier =
        Optional.ofNullable(source)
            .filter(RunRecord.Source::hasComment)
            .flatMap(RunRecord.Source::thread)
            .flatMap(state::latestIn);
    return earlier
        .flatMap(Run::session)
        .map(id -> parts.lookup().find(id, task -> false))
        .orElseGet(() -> Future.succeededFuture(Optional.empty()))
        .map(
            found ->
                found
                    .filter(
                        task ->
                            task.staysOpen()
                                && !task.hasStopped()
                                && task.phase() != Session.Phase.STOPPING)
                    .flatMap(open -> earlier));
  }

  /** Why whoever caused the event may not fire the automation. */
  Future<Optional<String>> objectionToActor(StoredAutomation automation, RunRecord.Source source) {
    Account actor = source.actor();
    if (actor == null) {
      return Future.succeededFuture(Optional.of("It names nobody who has caused it."));
    }
    if (source
        .repository()
        .matches("(?i)https?://[^/]+/" + Pattern.quote(actor.login()) + "/[^/]+")) {
      return Future.succeededFuture(Optional.empty());
    }
    return forgeOf(automation, source)
        .compose(forge -> forge.mayWrite(actor))
        .map(
            may ->
                may
                    ? Optional.empty()
                    : Optional.of(
                        Text.oneLine(actor.login(), 100)
                            + " has no write access to the repository."));
  }

  Future<Forge> forgeOf(StoredAutomation automation, RunRecord.Source source) {
    Automation asked = automation.asked();
    JsonNode task =
        asked.task() != null ? asked.task() : requireNonNull(asked.batch()).path("task");
    Workspace projects = task.hasNonNull("workspace") ? null : projectsWorkspace(asked);
    return parts
        .forges()
        .of(
            source.repository(),
            new SessionOwner(automation.owner(), task.path("team").textValue()),
            task.path("project").textValue(),
            projects != null
                ? projects.credential()
                : task.path("workspace").path("credential").textValue());
  }

  private static String keyOf(String run, String step) {
    return "automation/" + run + "/" + step;
  }
}
