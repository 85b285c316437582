package dev.drover.gateway.forge;

import static dev.drover.gateway.forge.EventBuilder.OTHER;
import static dev.drover.gateway.forge.EventBuilder.text;
import static dev.drover.gateway.forge.EventBuilder.texts;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads GitLab's deliveries. Pure. */
final class GitLabEvents {
  /** From a body's {@code event_type}, or its {@code object_kind}, to the name in its header. */
  private static final Map<String, String> NAMES =
      Map.of(
          "push", "Push Hook",
          "issue", "Issue Hook",
          "confidential_issue", "Confidential Issue Hook",
          "note", "Note Hook",
          "confidential_note", "Confidential Note Hook",
          "merge_request", "Merge Request Hook",
          "pipeline", "Pipeline Hook",
          "build", "Job Hook");

  private final JsonNode body;
  private final JsonNode attributes;
  private final EventBuilder event;

  private GitLabEvents(JsonNode body) {
    this.body = body;
    attributes = body.path("object_attributes");
    JsonNode repository =
        body.has("project") ? body.at("/project/web_url") : body.at("/repository/homepage");
    event =
        body.has("user")
            ? new EventBuilder(repository, body.at("/user/id"), body.at("/user/username"))
            : new EventBuilder(repository, body.path("user_id"), body.path("user_username"));
  }

  static ForgeEvent read(@Nullable String header, JsonNode body) {
    return new GitLabEvents(body).read(header);
  }

  private ForgeEvent read(@Nullable String header) {
    String kind = text(body.path("object_kind"));
    String name = NAMES.get(kind);
    if (name == null) {
      return event.namedByHeader(header, NAMES.values()).build(OTHER);
    }
    event.named(NAMES.getOrDefault(text(body.path("event_type")), name));
    return switch (kind) {
      case "push" -> ofPush();
      case "issue" -> ofChange(Subject.Kind.ISSUE);
      case "merge_request" -> ofChange(Subject.Kind.PULL_REQUEST);
      case "note" -> ofNote();
      case "pipeline" -> ofCheck(attributes);
      case "build" -> ofCheck(body);
      default -> event.build(OTHER);
    };
  }

  private ForgeEvent ofPush() {
    return event
        .own(
            Streams.stream(body.path("commits"))
                .filter(commit -> commit.path("id").equals(body.path("after")))
                .anyMatch(EventBuilder::hasOwnTrailer))
        .push(body.path("ref"), body.path("after"));
  }

  private ForgeEvent ofCheck(JsonNode check) {
    String branch = check.path("tag").booleanValue() ? "" : text(check.path("ref"));
    return event.tip(branch, check.path("sha")).build("check");
  }

  /** Before version 16.11, a note has no action, and is sent only when it is new. */
  private ForgeEvent ofNote() {
    JsonNode subject;
    switch (text(attributes.path("noteable_type"))) {
      case "Issue" -> subject = about(Subject.Kind.ISSUE, body.path("issue"));
      case "MergeRequest" -> subject = about(Subject.Kind.PULL_REQUEST, body.path("merge_request"));
      default -> {
        return event.build(OTHER);
      }
    }
    if (!subject.hasNonNull("url")) {
      event.url(text(attributes.path("url")).replaceFirst("#note_\\d+$", ""));
    }
    if (attributes.path("system").booleanValue()
        || !List.of("", "create").contains(text(attributes.path("action")))) {
      return event.build(OTHER);
    }
    return event.comment(attributes.path("note")).happened("commented", subject.path("author_id"));
  }

  private ForgeEvent ofChange(Subject.Kind kind) {
    about(kind, attributes);
    boolean mergeRequest = kind == Subject.Kind.PULL_REQUEST;
    String action =
        switch (text(attributes.path("action"))) {
          case "open" -> opened();
          case "reopen" -> "reopened";
          case "close" -> "closed";
          case "update" -> updated(mergeRequest);
          case "merge" -> mergeRequest ? "merged" : OTHER;
          case "approval", "approved" -> mergeRequest ? "reviewed" : OTHER;
          default -> OTHER;
        };
    return event.happened(action, attributes.path("author_id"));
  }

  /** Unlike the other forges, GitLab sends no further event for a new subject's labels. */
  private String opened() {
    event.added(texts(attributes.path("labels"), "title"));
    return "opened";
  }

  /** One update may do several things, and is named for the first of these. */
  private String updated(boolean mergeRequest) {
    JsonNode changes = body.path("changes");
    Set<String> before = Set.copyOf(texts(changes.at("/labels/previous"), "title"));
    List<String> added =
        texts(changes.at("/labels/current"), "title").stream()
            .filter(label -> !before.contains(label))
            .toList();
    event.added(added);
    if (mergeRequest && attributes.hasNonNull("oldrev")) {
      event.own(EventBuilder.hasOwnTrailer(attributes.path("last_commit")));
      return "pushed";
    }
    if (!added.isEmpty()) {
      return "labeled";
    }
    if (mergeRequest && changes.at("/draft/previous").booleanValue() && !isDraft(attributes)) {
      return "ready";
    }
    return changes.has("title") || changes.has("description") || changes.has("target_branch")
        ? "edited"
        : OTHER;
  }

  private JsonNode about(Subject.Kind kind, JsonNode subject) {
    event
        .about(kind, subject.path("iid"), subject.path("title"), subject.path("description"))
        .url(text(subject.path("url")))
        .labels(texts(subject.path("labels"), "title"))
        .tip(text(subject.path("source_branch")), subject.at("/last_commit/id"))
        .base(subject.path("target_branch"))
        .draft(isDraft(subject));
    return subject;
  }

  private static boolean isDraft(JsonNode subject) {
    return subject.path("draft").booleanValue() || subject.path("work_in_progress").booleanValue();
  }
}
