package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.Subject;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.users.Removals;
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
import dev.drover.model.internal.GitUrls;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a run's plan, and asks whether its automation's owner may carry that out now. */
final class RunAdmission {
  private final FairExecutor expressions;
  private final SettingsLog settings;
  private final AutomationWiring.Parts parts;

  RunAdmission(Context context, SettingsLog settings, AutomationWiring.Parts parts) {
    this.expressions =
        new FairExecutor(
            context,
            new FairExecutor.Shares("filters and templates", 4, 1, Duration.ofSeconds(30)));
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
    return SessionCreation.idFor(Call.requestId(automation.owner(), keyOf(run, "start")));
  }

  /** Whether its trigger lets only the events of the repository that its task clones pass. */
  boolean takesOneRepository(Automation automation) {
    Trigger trigger = automation.trigger();
    String cloned = Optional.ofNullable(workspaceOf(automation)).map(Workspace::url).orElse(null);
    return trigger != null
        && trigger.repos().isEmpty()
        && cloned != null
        && !GitUrls.isLocal(cloned);
  }

  /** The workspace that the task, or else its project, names in full. */
  private @Nullable Workspace workspaceOf(Automation automation) {
    JsonNode own = taskIn(automation);
    if (!own.hasNonNull("workspace")) {
      return projectsWorkspace(automation);
    }
    return own.path("workspace").hasNonNull("url")
        ? Workspace.cloneOf(own.path("workspace").path("url").asText())
        : null;
  }

  private @Nullable Workspace projectsWorkspace(Automation automation) {
    return settings
        .current()
        .findProject(taskIn(automation).path("project").asText())
        .map(Project::workspace)
        .orElse(null);
  }

  /** Why the automation's trigger, if it has one, does not let the event pass. */
  Future<Optional<DeliveryFilter.Objection>> filter(
      StoredAutomation automation, FiringEvent event) {
    Trigger trigger = automation.asked().trigger();
    Workspace workspace = workspaceOf(automation.asked());
    return trigger == null
        ? Future.succeededFuture(Optional.empty())
        : evaluate(automation, () -> DeliveryFilter.objectionTo(event, trigger, workspace));
  }

  /** {@code earlier} is the run whose task this one continues. */
  Future<Plan> plan(AutomationState state, String run, FiringEvent event, Optional<Run> earlier) {
    StoredAutomation stored = state.stored();
    Workspace projects = projectsWorkspace(state.asked());
    if (earlier.isPresent()) {
      String branch = state.branchOf(earlier.get()).orElse(null);
      return evaluate(stored, () -> new Planner(stored, event, run, projects).continuation(branch));
    }
    return withCommit(stored, event)
        .compose(
            whole -> evaluate(stored, () -> new Planner(stored, whole, run, projects).newWork()));
  }

  /**
   * Checks a definition in full. What keeps a run waiting for a while is no reason to refuse it,
   * and nor is a credential that is yet to be stored.
   */
  Future<Void> admitDefinition(StoredAutomation automation) {
    Workspace projects = projectsWorkspace(automation.asked());
    return evaluate(automation, () -> AutomationForm.check(automation, projects))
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
    JsonNode task = taskIn(asked);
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

  /** A comment on a pull request may come without its commit. */
  private Future<FiringEvent> withCommit(StoredAutomation automation, FiringEvent event) {
    RunRecord.Source source = event.source();
    Subject subject = source == null ? null : source.subject();
    Automation asked = automation.asked();
    boolean clones =
        asked.task() != null
            && (workspaceOf(asked) != null
                || (asked.trigger() != null && !asked.trigger().repos().isEmpty()));
    if (!clones
        || source == null
        || subject == null
        || subject.kind() != Subject.Kind.PULL_REQUEST
        || requireNonNull(event.forge()).commit() != null) {
      return Future.succeededFuture(event);
    }
    return forgeOf(automation, source)
        .compose(forge -> forge.pullRequest(subject.number()))
        .map(pullRequest -> event.atCommit(pullRequest.head()));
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

  private static JsonNode taskIn(Automation automation) {
    return automation.task() != null
        ? automation.task()
        : requireNonNullElseGet(automation.batch(), Json::object).path("task");
  }

  private static String keyOf(String run, String step) {
    return "automation/" + run + "/" + step;
  }
}
