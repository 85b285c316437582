package dev.drover.gateway.forge;

import static dev.drover.gateway.forge.EventBuilder.OTHER;
import static dev.drover.gateway.forge.EventBuilder.text;
import static dev.drover.gateway.forge.EventBuilder.texts;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads GitHub's deliveries, and Gitea's, which are modelled on them. Pure. */
final class GitHubEvents {
  /** Each is an event's name, and the field that only its body has. */
  private static final List<String> CHECKS =
      List.of("check_run", "check_suite", "workflow_job", "workflow_run");

  /** From the {@code review.type} of Gitea's body to the name in its header. */
  private static final Map<String, String> GITEA_REVIEWS =
      Map.of(
          "pull_request_review_approved", "pull_request_approved",
          "pull_request_review_rejected", "pull_request_rejected",
          "pull_request_review_comment", "pull_request_comment");

  private static final Set<String> KNOWN_NAMES =
      Set.of(
          "ping",
          "push",
          "status",
          "check_run",
          "check_suite",
          "workflow_job",
          "workflow_run",
          "issues",
          "issue_comment",
          "pull_request",
          "pull_request_review",
          "pull_request_review_comment",
          "pull_request_approved",
          "pull_request_rejected",
          "pull_request_comment");

  private static final Pattern GITEA_DRAFT = Pattern.compile("(?i)WIP:|\\[WIP]");

  private final JsonNode body;
  private final String action;
  private final EventBuilder event;

  private GitHubEvents(JsonNode body) {
    this.body = body;
    action = text(body.path("action"));
    event =
        new EventBuilder(
            body.at("/repository/html_url"), body.at("/sender/id"), body.at("/sender/login"));
  }

  static ForgeEvent read(@Nullable String header, JsonNode body) {
    return new GitHubEvents(body).read(header);
  }

  private ForgeEvent read(@Nullable String header) {
    event.namedByHeader(header, KNOWN_NAMES);
    if (has("zen") && has("hook_id")) {
      return event.named("ping").build("ping");
    }
    // A deployment's events carry the run or the pull request that has caused them.
    if ((has("deployment") && !has("workflow_job")) || (has("workflow_run") && has("reviewers"))) {
      return event.build(OTHER);
    }
    if (has("issue") || has("pull_request")) {
      return ofSubject();
    }
    if (has("ref") && has("after")) {
      return ofPush();
    }
    if (has("sha") && has("context") && has("state")) {
      return event.named("status").tip("", body.path("sha")).build("check");
    }
    return CHECKS.stream()
        .filter(this::has)
        .findFirst()
        .map(this::ofCheck)
        .orElseGet(() -> event.build(OTHER));
  }

  private ForgeEvent ofPush() {
    event.named("push");
    // Gitea's test delivery is a push that moves nothing.
    if (body.path("after").equals(body.path("before"))) {
      return event.build("ping");
    }
    // The commit of a squash or a rebase keeps the trailer, and has whoever merged as committer.
    JsonNode head = body.path("head_commit");
    return event
        .own(
            EventBuilder.hasOwnTrailer(head)
                && head.at("/author/email").equals(head.at("/committer/email")))
        .push(body.path("ref"), body.path("after"));
  }

  private ForgeEvent ofCheck(String name) {
    JsonNode check = body.path(name);
    JsonNode suite = check.has("check_suite") ? check.path("check_suite") : check;
    return event
        .named(name)
        .tip(text(suite.path("head_branch")), check.path("head_sha"))
        .build("check");
  }

  private ForgeEvent ofSubject() {
    JsonNode subject = body.path(has("pull_request") ? "pull_request" : "issue");
    boolean pullRequest = has("pull_request") || subject.hasNonNull("pull_request");
    event
        .about(
            pullRequest ? Subject.Kind.PULL_REQUEST : Subject.Kind.ISSUE,
            subject.path("number"),
            subject.path("title"),
            subject.path("body"))
        .url(text(subject.path("html_url")))
        .labels(texts(subject.path("labels"), "name"))
        .tip(text(subject.at("/head/ref")), subject.at("/head/sha"))
        .base(subject.at("/base/ref"))
        .draft(subject.path("draft").booleanValue());
    return event.happened(actionOn(subject), subject.at("/user/id"));
  }

  private String actionOn(JsonNode subject) {
    if (has("comment")) {
      event.named(has("issue") ? "issue_comment" : "pull_request_review_comment");
      return action.equals("created") ? said("commented", body.at("/comment/body")) : OTHER;
    }
    if (has("review") && has("pull_request")) {
      event.named(GITEA_REVIEWS.getOrDefault(text(body.at("/review/type")), "pull_request_review"));
      return switch (action) {
        case "submitted" -> said("reviewed", body.at("/review/body"));
        case "reviewed" -> said("reviewed", body.at("/review/content"));
        default -> OTHER;
      };
    }
    if (has("thread")) {
      return OTHER;
    }
    event.named(has("pull_request") ? "pull_request" : "issues");
    return switch (action) {
      case "opened", "reopened" -> action;
      case "labeled", "label_updated" -> labeled(subject);
      default -> has("pull_request") ? actionOnPullRequest(subject) : actionOnIssue();
    };
  }

  private String actionOnIssue() {
    return action.equals("edited") || action.equals("closed") ? action : OTHER;
  }

  private String actionOnPullRequest(JsonNode pullRequest) {
    return switch (action) {
      case "edited" ->
          GITEA_DRAFT.matcher(text(body.at("/changes/title/from"))).lookingAt()
                  && !pullRequest.path("draft").booleanValue()
                  && !GITEA_DRAFT.matcher(text(pullRequest.path("title"))).lookingAt()
              ? "ready"
              : "edited";
      case "ready_for_review" -> "ready";
      case "synchronize", "synchronized" -> "pushed";
      case "closed" -> pullRequest.path("merged").booleanValue() ? "merged" : "closed";
      default -> OTHER;
    };
  }

  private String said(String what, JsonNode text) {
    event.comment(text);
    return what;
  }

  /**
   * Gitea 1.25 says only that the labels have changed, so any that the subject now has may be new.
   */
  private String labeled(JsonNode subject) {
    List<String> added;
    if (has("label")) {
      added = List.of(text(body.at("/label/name")));
    } else if (body.path("changes").has("added_labels")) {
      added = texts(body.at("/changes/added_labels"), "name");
    } else {
      added = action.equals("label_updated") ? texts(subject.path("labels"), "name") : List.of();
    }
    event.added(added);
    return added.isEmpty() ? OTHER : "labeled";
  }

  private boolean has(String field) {
    return body.hasNonNull(field);
  }
}
