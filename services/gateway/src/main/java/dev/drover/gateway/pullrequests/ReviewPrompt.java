package dev.drover.gateway.pullrequests;

import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.UntrustedText;
import dev.drover.model.Text;
import dev.drover.platform.inbox.MergeResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Words a round's prompt. All that comes from the forge or the repository is marked as untrusted.
 */
final class ReviewPrompt {
  static final int MAX_LOGS = 5;
  static final int LOG_CHARS = 6000;
  private static final int NAMED_CHECKS = 30;
  private static final int NAMED_CONFLICTS = 100;

  private final TrackedPullRequest pullRequest;
  private final UntrustedText untrusted;

  /** For the round with that number. No reader of the forge knows the seed of its tags. */
  ReviewPrompt(TrackedPullRequest pullRequest, Following following, int round) {
    this.pullRequest = pullRequest;
    this.untrusted =
        new UntrustedText(
            pullRequest.session() + " " + following.since().toEpochMilli() + " " + round);
  }

  /** The part about checks and comments, which is empty if there are none. */
  String describe(Feedback feedback, Map<CheckRun, String> logs) {
    List<String> parts = new ArrayList<>();
    if (!feedback.failed().isEmpty()) {
      parts.add(
          "## Failed checks\n\nThese checks of the commit %s have failed."
              .formatted(feedback.head()));
      feedback.failed().stream()
          .limit(NAMED_CHECKS)
          .forEach(check -> parts.add(describe(check, logs.get(check))));
      if (feedback.failed().size() > NAMED_CHECKS) {
        parts.add("%d more have failed.".formatted(feedback.failed().size() - NAMED_CHECKS));
      }
    }
    if (!feedback.comments().isEmpty()) {
      parts.add(
          "## Review comments\n\nTheir authors may write to the repository. Make the changes to the code that they ask for.");
      feedback.comments().forEach(comment -> parts.add(describe(comment)));
    }
    return String.join("\n\n", parts);
  }

  /** {@code described} comes from {@link #describe}. */
  String whole(String described, MergeResult merged) {
    List<String> parts = new ArrayList<>();
    parts.add("The pull request with your work needs attention: " + pullRequest.link().url());
    parts.add(untrusted.warning());
    if (!merged.conflicts().isEmpty()) {
      parts.add(
          "## Conflicts\n\nDrover has merged %s into the workspace. These files have conflict markers. Edit them until none is left, and keep the intent of both sides."
              .formatted(
                  merged.branch().conflicts().isEmpty() ? "the base branch" : "newer commits"));
      parts.add(
          untrusted.quote(
              merged.conflicts().stream()
                  .limit(NAMED_CONFLICTS)
                  .map(file -> Text.oneLine(file, 200))
                  .collect(Collectors.joining("\n"))));
    } else if (merged.branch().cameIn() || (merged.base() != null && merged.base().cameIn())) {
      parts.add(
          "Drover has merged other people's commits into the workspace. Read a file again before you change it, and keep their work.");
    }
    if (!described.isEmpty()) {
      parts.add(described);
    }
    parts.add(
        "Change the files as needed. Do not push: Drover commits and pushes when your turn has ended. If nothing should change, say why. Your final answer is shown on the pull request.");
    return String.join("\n\n", parts);
  }

  private String describe(CheckRun check, @Nullable String log) {
    StringBuilder text = new StringBuilder("Check: " + Text.oneLine(check.name(), 200));
    if (check.summary() != null && !check.summary().isBlank()) {
      text.append("\nResult: ")
          .append(Text.printable(Text.abbreviate(check.summary().strip(), 1000)));
    }
    if (check.url() != null) {
      text.append("\nPage: ").append(Text.oneLine(check.url(), 300));
    }
    if (log != null && !log.isBlank()) {
      text.append("\nThe end of its log:\n")
          .append(Text.printable(Text.tail(log, LOG_CHARS)).stripTrailing());
    }
    return untrusted.quote(text.toString());
  }

  private String describe(Comment comment) {
    StringBuilder text = new StringBuilder("From: " + Text.oneLine(comment.author().login(), 100));
    Comment.Place place = comment.place();
    if (place != null) {
      text.append("\nOn: ").append(Text.oneLine(place.path(), 300));
      if (place.line() != null) {
        text.append(", line ").append(place.line());
      }
      if (place.hunk() != null) {
        text.append('\n').append(Text.printable(Text.tail(place.hunk(), Feedback.HUNK_CHARS)));
      }
    }
    return untrusted.quote(
        text
            + "\n\n"
            + Text.printable(Text.abbreviate(comment.text().strip(), Feedback.COMMENT_CHARS)));
  }
}
