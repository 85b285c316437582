package dev.drover.gateway.pullrequests;

import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.OwnText;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.model.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a pull request holds for the agent, and has not been sent.
 *
 * @param head the commit that the checks and the conflict are about
 * @param comments of people who may write to the repository
 */
record Feedback(String head, List<CheckRun> failed, List<Comment> comments, boolean conflict) {
  static final int COMMENT_CHARS = 6000;
  static final int HUNK_CHARS = 600;

  /**
   * With these bounds a round fits a prompt and a record. What is left over gets the next round.
   */
  private static final int MAX_CHECKS = 200;

  private static final int MAX_COMMENTS = 100;
  private static final int ALL_COMMENTS_CHARS = 60_000;

  /** The comments that ask for something, whoever wrote them. An approval does not. */
  static List<Comment> requestsAmong(List<Comment> all, Following following) {
    Set<String> sent = Set.copyOf(following.sent());
    return all.stream()
        .filter(comment -> comment.kind() != Comment.Kind.APPROVAL && !comment.text().isBlank())
        .filter(comment -> OwnText.keyOf(comment.text()).isEmpty())
        .filter(comment -> !sent.contains(keyOf(comment)))
        .toList();
  }

  /** {@code requests} are those of {@link #requestsAmong} whose authors may write. */
  static Feedback unsent(
      PullRequest pullRequest, List<CheckRun> checks, List<Comment> requests, Following following) {
    Set<String> sent = Set.copyOf(following.sent());
    String head = pullRequest.head();
    return new Feedback(
        head,
        checks.stream()
            .filter(
                check ->
                    check.state() == CheckRun.State.FAILED && !sent.contains(keyOf(head, check)))
            .limit(MAX_CHECKS)
            .toList(),
        asManyAsFit(requests),
        pullRequest.mergeability() == PullRequest.Mergeability.CONFLICTING
            && !sent.contains(keyOfConflict(head)));
  }

  boolean isEmpty() {
    return failed.isEmpty() && comments.isEmpty() && !conflict;
  }

  List<String> keys() {
    List<String> keys = new ArrayList<>();
    failed.forEach(check -> keys.add(keyOf(head, check)));
    comments.forEach(comment -> keys.add(keyOf(comment)));
    if (conflict) {
      keys.add(keyOfConflict(head));
    }
    return keys;
  }

  private static List<Comment> asManyAsFit(List<Comment> requests) {
    List<Comment> taken = new ArrayList<>();
    int chars = 0;
    for (Comment comment : requests) {
      if (taken.size() == MAX_COMMENTS || chars >= ALL_COMMENTS_CHARS) {
        break;
      }
      taken.add(comment);
      chars +=
          Math.min(comment.text().length(), COMMENT_CHARS)
              + (comment.place() == null ? 0 : HUNK_CHARS);
    }
    return taken;
  }

  private static String keyOf(Comment comment) {
    return digestOf("comment", comment.id());
  }

  private static String keyOf(String head, CheckRun check) {
    return digestOf("check", head, check.name(), check.id());
  }

  private static String keyOfConflict(String head) {
    return digestOf("conflict", head);
  }

  private static String digestOf(String... parts) {
    return Ids.digest(parts).substring(0, 12);
  }
}
