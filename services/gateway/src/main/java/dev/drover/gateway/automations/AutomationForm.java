package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.batches.BatchForm;
import dev.drover.gateway.pullrequests.PublishRules;
import dev.drover.model.api.Automation;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.Publication;
import dev.drover.model.api.Trigger;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks what can be told from an automation's definition alone. Not for the event loop. */
final class AutomationForm {
  private static final int MAX_BYTES = 256 * 1024;
  private static final int MAX_DESCRIPTION_CHARS = 1000;
  private static final int MAX_REPOS = 100;
  private static final String SAMPLE_RUN = "r_" + "0".repeat(24);

  private AutomationForm() {}

  /** Sees to a request's JSON before it is bound. */
  static void adjust(ObjectNode json) {
    for (JsonNode automation : List.of(json, json.path("definition"))) {
      for (String work : List.of("task", "batch")) {
        if (automation.path(work) instanceof ObjectNode fields) {
          BatchForm.adjust(fields);
        }
      }
    }
  }

  /** Gives what a run would do, with a word in place of each part of its event. */
  static Plan check(StoredAutomation stored, @Nullable Workspace projects) {
    Automation asked = stored.asked();
    checkFields(asked);
    TemplateFields.checkOthers(asked);
    Optional.ofNullable(asked.trigger()).ifPresent(trigger -> checkTrigger(trigger, asked));

    boolean hasForge = FiringEvent.forgeOf(asked).isPresent();
    FiringEvent event = sampleEventOf(asked, stored.updatedAt());
    Planner planner = new Planner(stored, event, SAMPLE_RUN, projects);
    String field = asked.task() != null ? "task" : "batch";
    try {
      Plan plan =
          event.isTrusted()
              ? planner.newWork()
              : planner.newWork(
                  (name, source, place) -> new Template(name, source, hasForge).sample());
      if (plan.task() != null) {
        checkPublication(plan.publish(), plan.newTask(), projects);
      }
      return plan;
    } catch (MalformedJsonException e) {
      throw Problem.invalid("'%s' is not valid: %s.".formatted(field, e.problem()));
    }
  }

  private static void checkFields(Automation asked) {
    Fields.checkId("An automation's id", asked.id());
    if (Json.bytes(asked).length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception("An automation takes at most " + MAX_BYTES + " bytes.");
    }
    if ((asked.schedule() == null) == (asked.trigger() == null)) {
      throw Problem.invalid("Give one of 'schedule' and 'trigger'.");
    }
    if ((asked.task() == null) == (asked.batch() == null)) {
      throw Problem.invalid("Give one of 'task' and 'batch'.");
    }
    if (asked.batch() != null && (asked.publish() != null || asked.reply())) {
      throw Problem.invalid(
          "'publish' and 'reply' are for a task. A batch has a 'publish' of its own.");
    }
    if (asked.batch() != null && asked.batch().hasNonNull("trial")) {
      throw Problem.invalid("'batch.trial' waits for a person, so an automation cannot have it.");
    }
    if (asked.reply() && FiringEvent.forgeOf(asked).isEmpty()) {
      throw Problem.invalid("'reply' needs a trigger of a forge, whose issue gets the answer.");
    }
    if (asked.description() != null && asked.description().length() > MAX_DESCRIPTION_CHARS) {
      throw Problem.invalid("'description' has at most " + MAX_DESCRIPTION_CHARS + " characters.");
    }
    Fields.within(
        "concurrency", requireNonNullElse(asked.concurrency(), 1), 1, Automation.MAX_CONCURRENCY);
    JsonNode json = Json.tree(asked);
    if (Stream.concat(
            Stream.of(json.path("task"), json.at("/batch/task")),
            json.at("/batch/items").valueStream())
        .anyMatch(task -> !task.path("attachments").isEmpty())) {
      throw Problem.invalid(
          "An upload is kept for a day, so an automation takes no 'attachments'. Put the file in the repository, or its text in the prompt.");
    }
    for (String field :
        List.of("task.labels", "task.workspace", "batch.task", "batch.task.labels")) {
      JsonNode value = json.at("/" + field.replace('.', '/'));
      if (!value.isObject() && !value.isMissingNode() && !value.isNull()) {
        throw Problem.invalid("'" + field + "' must be an object.");
      }
    }
  }

  private static void checkTrigger(Trigger trigger, Automation asked) {
    boolean hasForge = FiringEvent.forgeOf(asked).isPresent();
    if (!hasForge && (!trigger.repos().isEmpty() || trigger.anyone() || trigger.ignoreComments())) {
      throw Problem.invalid("A generic trigger takes no 'repos', 'anyone' or 'ignoreComments'.");
    }
    if (hasForge && asked.batch() != null && trigger.repos().isEmpty()) {
      throw Problem.invalid("A batch needs 'trigger.repos', to say whose writers may fire it.");
    }
    if (trigger.when() != null) {
      Expression.condition("trigger.when", trigger.when(), hasForge);
    }
    if (trigger.repos().size() > MAX_REPOS
        || trigger.repos().stream().anyMatch(url -> !GitUrls.covers(url, url))) {
      throw Problem.invalid(
          "'trigger.repos' has up to %d http or https URLs with no login, such as https://github.com/acme."
              .formatted(MAX_REPOS));
    }
  }

  private static void checkPublication(
      @Nullable Publication publish, NewTask task, @Nullable Workspace projects) {
    if (publish == null) {
      return;
    }
    Fields.checkRef("publish.branch", publish.branch());
    Fields.checkArgument("publish.message", publish.message());
    if (publish.pullRequest() != null) {
      PublishRules.checkOptions("publish.pullRequest", publish.pullRequest());
    }
    Workspace workspace =
        task.session().workspace() != null ? task.session().workspace() : projects;
    if (workspace == null
        || !Set.of(Workspace.Kind.CLONE, Workspace.Kind.WORKTREE).contains(workspace.kind())) {
      throw Problem.invalid(
          "'publish' needs a repository. Give the task a 'workspace' that is a clone or a worktree.");
    }
  }

  private static FiringEvent sampleEventOf(Automation asked, Instant now) {
    FiringEvent empty = FiringEvent.at(asked, now);
    Trigger trigger = asked.trigger();
    if (trigger == null || trigger.repos().isEmpty()) {
      return empty;
    }
    String repository = trigger.repos().get(0).replaceFirst("(\\.git)?/*$", "") + "/sample";
    return new FiringEvent(
        empty.json(), Records.with(requireNonNull(empty.forge()), "repository", repository), false);
  }
}
