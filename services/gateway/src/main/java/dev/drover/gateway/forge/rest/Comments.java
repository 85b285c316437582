package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Subject;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What GitHub's and Gitea's comments and reviews have in common. */
final class Comments {
  private static final String CONVERSATION = "comment-";

  private Comments() {}

  static Comment inConversation(JsonNode json) {
    return new Comment(
        CONVERSATION + Fields.number(json, "/id"),
        Comment.Kind.REMARK,
        Fields.account(json.path("user")),
        Fields.time(json, "/created_at"),
        Fields.text(json, "/body"),
        null);
  }

  /** {@code root} is the repository's path in the API. */
  static Future<Comment> post(RestApi api, String root, Subject subject, String text) {
    return api.send(
            "POST",
            root + "/issues/" + subject.number() + "/comments",
            Map.of("body", Posted.body(text)))
        .map(answer -> inConversation(answer.json()));
  }

  /** For a comment of the conversation. One that is gone already counts as deleted. */
  static Future<Void> delete(RestApi api, String root, Comment comment) {
    String id = RestApi.escape(comment.id().replace(CONVERSATION, ""));
    return api.send("DELETE", root + "/issues/comments/" + id, null, 404).mapEmpty();
  }

  /** Empty for a review that only holds line comments. */
  static Optional<Comment> review(JsonNode json) {
    Comment.Kind kind =
        switch (Fields.text(json, "/state")) {
          case "APPROVED" -> Comment.Kind.APPROVAL;
          case "CHANGES_REQUESTED", "REQUEST_CHANGES" -> Comment.Kind.CHANGE_REQUEST;
          default -> Comment.Kind.REMARK;
        };
    String text = Fields.text(json, "/body");
    return kind == Comment.Kind.REMARK && text.isBlank()
        ? Optional.empty()
        : Optional.of(
            new Comment(
                "review-" + Fields.number(json, "/id"),
                kind,
                Fields.account(json.path("user")),
                Fields.time(json, "/submitted_at"),
                text,
                null));
  }

  static Comment onLine(JsonNode json, @Nullable Integer line) {
    return new Comment(
        "line-" + Fields.number(json, "/id"),
        Comment.Kind.REMARK,
        Fields.account(json.path("user")),
        Fields.time(json, "/created_at"),
        Fields.text(json, "/body"),
        new Comment.Place(Fields.text(json, "/path"), line, Fields.textOrNull(json, "/diff_hunk")));
  }

  /** Comments of the same second keep their order. */
  static List<Comment> oldestFirst(List<List<Comment>> lists) {
    return lists.stream().flatMap(List::stream).sorted(Comparator.comparing(Comment::at)).toList();
  }
}
