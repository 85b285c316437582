package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.Subject;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.Project;
import dev.drover.model.api.Trigger;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.GitUrls;
import dev.drover.model.json.Json;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Knows which repository an automation's runs work in, and asks that repository's forge about them.
 */
final class RunRepositories {
  private final SettingsLog settings;
  private final Forges forges;

  RunRepositories(SettingsLog settings, Forges forges) {
    this.settings = settings;
    this.forges = forges;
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
  @Nullable Workspace workspaceOf(Automation automation) {
    JsonNode own = taskIn(automation);
    if (!own.hasNonNull("workspace")) {
      return projectsWorkspace(automation);
    }
    return own.path("workspace").hasNonNull("url")
        ? Workspace.cloneOf(own.path("workspace").path("url").asText())
        : null;
  }

  /** The workspace of the project that the task names. */
  @Nullable Workspace projectsWorkspace(Automation automation) {
    return settings
        .current()
        .findProject(taskIn(automation).path("project").asText())
        .map(Project::workspace)
        .orElse(null);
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
    return forges.of(
        source.repository(),
        new SessionOwner(automation.owner(), task.path("team").textValue()),
        task.path("project").textValue(),
        projects != null
            ? projects.credential()
            : task.path("workspace").path("credential").textValue());
  }

  /** A comment on a pull request may come without its commit. */
  Future<FiringEvent> withCommit(StoredAutomation automation, FiringEvent event) {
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

  private static JsonNode taskIn(Automation automation) {
    return automation.task() != null
        ? automation.task()
        : requireNonNullElseGet(automation.batch(), Json::object).path("task");
  }
}
