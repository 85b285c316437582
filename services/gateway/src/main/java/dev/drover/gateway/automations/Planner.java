package dev.drover.gateway.automations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.forge.ForgeEvent;
import dev.drover.gateway.forge.ForgeText;
import dev.drover.gateway.forge.Subject;
import dev.drover.gateway.forge.UntrustedText;
import dev.drover.gateway.pullrequests.PublishRules;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.api.Trigger;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fills in an automation's templates for one firing. Pure, and not for the event loop. */
final class Planner {
  static final String LABEL = "drover.automation";
  private static final int LINE_CHARS = 200;
  private static final int SLUG_CHARS = 40;
  private static final int RUN_CHARS = 6;

  /** What becomes of an event's text in a field. */
  enum Place {
    PROMPT,
    LINE,
    TITLE,
    PAGE,
    BRANCH;

    /** Whether the field is left out if its text comes to nothing. */
    boolean hasDefault() {
      return this != PROMPT && this != BRANCH;
    }
  }

  /** Gives a field's text, from its name and its template. */
  interface Filler {
    String fill(String field, String template, Place place);
  }

  private final Automation automation;
  private final FiringEvent event;
  private final String run;
  private final @Nullable Workspace projects;
  private final UntrustedText untrusted;

  /** {@code projects} is the workspace of the task's project. */
  Planner(StoredAutomation stored, FiringEvent event, String run, @Nullable Workspace projects) {
    this.automation = stored.asked();
    this.event = event;
    this.run = run;
    this.projects = projects;
    this.untrusted = new UntrustedText(stored.stamp() + run);
  }

  /** Throws a {@link DroverException} if a template cannot be worked out. */
  Plan newWork() {
    return newWork(filler());
  }

  Plan newWork(Filler filler) {
    Automation filled = TemplateFields.fill(automation, filler);
    boolean hasSubject = subject().isPresent();
    if (filled.batch() != null) {
      ObjectNode batch = filled.batch();
      withDefaults(batch.withObjectProperty("task"));
      if (!batch.hasNonNull("title")) {
        batch.put("title", title());
      }
      if (batch.path("publish").path("branch").isTextual()) {
        ObjectNode publish = batch.withObjectProperty("publish");
        publish.put("branch", branchAfter(publish.path("branch").asText()));
      }
      return new Plan(null, Json.convertStrictly(batch, NewBatch.class), null, null, false, false);
    }

    ObjectNode task = withDefaults(requireNonNull(filled.task()));
    if (task.path("title").asText("").isBlank()) {
      task.put("title", title());
    }
    placeIn(task);
    Publication publish = filled.publish() == null ? null : publicationOf(filled.publish());
    Trigger trigger = automation.trigger();
    boolean isFollowed =
        publish != null && publish.pullRequest() != null && publish.pullRequest().follow();
    boolean takesComments = hasSubject && trigger != null && !trigger.ignoreComments();
    return new Plan(
        task, null, null, publish, automation.reply() && hasSubject, isFollowed || takesComments);
  }

  /** For a comment that goes to a session. {@code branch} is where that has published before. */
  Plan continuation(@Nullable String branch) {
    ForgeEvent comment = requireNonNull(event.forge());
    Subject subject = subject().orElseThrow();
    String prompt =
        "%s\n\nThere is a new comment on %s %d. Answer it, and make any change to this work that it asks for.\n\n%s"
            .formatted(
                untrusted.warning(),
                subject.kind() == Subject.Kind.ISSUE ? "issue" : "pull request",
                subject.number(),
                untrusted.quote(
                    ForgeVariable.of(comment).actor()
                        + " wrote:\n"
                        + Text.abbreviate(
                            wellFormed(comment.comment()), Template.MAX_VALUE_CHARS)));
    AutomationPublication how = automation.publish();
    Publication publish = null;
    if (how != null) {
      publish = branch == null ? firstPublication(how) : laterPublication(how, branch);
    }
    return new Plan(null, null, prompt, publish, automation.reply(), true);
  }

  /**
   * The templates were written for another event. One that a comment cannot fill has its default.
   */
  private Publication firstPublication(AutomationPublication how) {
    Filler strict = filler();
    Automation filled =
        TemplateFields.fill(
            automation,
            (field, template, place) -> {
              try {
                return strict.fill(field, template, place);
              } catch (DroverException missing) {
                return place == Place.BRANCH ? usualBranch() : "";
              }
            });
    return publicationOf(requireNonNullElse(filled.publish(), how));
  }

  /**
   * It keeps the pull request's words, and does not ask to follow, which a person may have ended.
   */
  private Publication laterPublication(AutomationPublication how, String branch) {
    PullRequestOptions update =
        how.pullRequest() == null ? null : new PullRequestOptions(null, null, null, false, false);
    return new Publication(branch, null, pushes(how), false, update);
  }

  private Filler filler() {
    Expression.Variables variables = event.variables();
    return (field, source, place) -> {
      String text =
          new Template(field, source, event.forge() != null)
              .fill(variables, value -> escape(wellFormed(value), place));
      if (place == Place.TITLE) {
        return Text.oneLine(text, LINE_CHARS);
      }
      if (place == Place.PAGE) {
        return Text.abbreviate(text.replace('\0', ' '), PublishRules.MAX_BODY_CHARS);
      }
      return place == Place.PROMPT && untrusted.isIn(text)
          ? untrusted.warning() + "\n\n" + text
          : text;
    };
  }

  private String escape(String text, Place place) {
    if (place == Place.BRANCH) {
      String slug = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
      String cut = slug.substring(0, Math.min(slug.length(), SLUG_CHARS)).replaceAll("^-|-$", "");
      return cut.isEmpty() ? "x" : cut;
    }
    if (event.isTrusted()) {
      return text;
    }
    return switch (place) {
      case PROMPT -> untrusted.quote(text);
      case PAGE -> ForgeText.inert(text);
      default -> ForgeText.inert(Text.oneLine(text, LINE_CHARS));
    };
  }

  private ObjectNode withDefaults(ObjectNode task) {
    if (!task.hasNonNull("onLost")) {
      task.put("onLost", "continue");
    }
    task.withObjectProperty("labels").put(LABEL, automation.id());
    return task;
  }

  /**
   * Only two things of an event reach the workspace: a repository under 'repos', and a commit's id.
   */
  private void placeIn(ObjectNode task) {
    ForgeEvent forge = event.forge();
    Trigger trigger = automation.trigger();
    if (forge == null || trigger == null) {
      return;
    }
    if (clonesItsEvent()) {
      String repository = forge.repository();
      if (repository == null || !DeliveryFilter.takes(repository, trigger, null)) {
        throw Problem.invalid("The event names no repository under the trigger's 'repos'.");
      }
      task.withObjectProperty("workspace").put("kind", "clone").put("url", repository + ".git");
    }
    boolean isOfAPullRequest =
        subject().filter(subject -> subject.kind() == Subject.Kind.PULL_REQUEST).isPresent();
    if (isOfAPullRequest && forge.commit() != null && isCloned(task)) {
      if (!task.hasNonNull("workspace")) {
        task.set("workspace", Json.tree(requireNonNull(projects).withRef(null)));
      }
      if (!task.path("workspace").hasNonNull("ref")) {
        task.withObjectProperty("workspace").put("ref", forge.commit());
      }
    }
  }

  private boolean clonesItsEvent() {
    JsonNode workspace = requireNonNull(automation.task()).path("workspace");
    Trigger trigger = automation.trigger();
    return trigger != null
        && !trigger.repos().isEmpty()
        && !workspace.hasNonNull("url")
        && workspace.path("kind").asText("clone").equals("clone");
  }

  private boolean isCloned(ObjectNode task) {
    return task.hasNonNull("workspace")
        ? task.path("workspace").hasNonNull("url")
        : projects != null && projects.url() != null;
  }

  private Publication publicationOf(AutomationPublication filled) {
    return new Publication(
        branchAfter(requireNonNullElse(filled.branch(), usualBranch())),
        filled.message(),
        pushes(filled),
        false,
        filled.pullRequest());
  }

  private boolean pushes(AutomationPublication how) {
    return how.pullRequest() != null
        || isCloned(requireNonNull(automation.task()))
        || clonesItsEvent();
  }

  private String usualBranch() {
    return "drover/" + automation.id();
  }

  /** No two runs get the same branch. */
  private String branchAfter(String start) {
    return start
        + subject().map(subject -> "-" + subject.number()).orElse("")
        + "-"
        + run.substring("r_".length(), "r_".length() + RUN_CHARS);
  }

  private String title() {
    ForgeEvent forge = event.forge();
    return forge == null || forge.title().isBlank()
        ? automation.id() + (event.isTrusted() ? " " + event.json().path("date").asText() : "")
        : Text.oneLine(ForgeText.inert(wellFormed(forge.title())), LINE_CHARS);
  }

  private Optional<Subject> subject() {
    return Optional.ofNullable(event.forge())
        .filter(forge -> forge.repository() != null)
        .map(ForgeEvent::subject);
  }

  /** JSON can hold half of a surrogate pair, which no prompt or title may. */
  private static String wellFormed(String text) {
    return new String(text.getBytes(UTF_8), UTF_8);
  }
}
