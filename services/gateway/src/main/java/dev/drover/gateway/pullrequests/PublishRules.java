package dev.drover.gateway.pullrequests;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import java.util.List;
import java.util.Optional;

/** Refuses a pull request that cannot be had, before anything is pushed. */
public final class PublishRules {
  static final int MAX_EACH = 20;
  public static final int MAX_BODY_CHARS = 40_000;

  private PublishRules() {}

  /** {@code field} is where the request has the options. */
  public static void checkOptions(String field, PullRequestOptions options) {
    String title = Fields.shortText(field + ".title", options.title());
    if (title != null && (title.isBlank() || title.lines().count() > 1)) {
      throw Problem.invalid("'" + field + ".title' must be one line that is not empty.");
    }
    String body = options.body();
    if (body != null && (body.length() > MAX_BODY_CHARS || body.indexOf('\0') >= 0)) {
      throw Problem.invalid(
          "'%s.body' has at most %d characters, and no NUL.".formatted(field, MAX_BODY_CHARS));
    }
    Fields.checkRef(field + ".base", options.base());
  }

  static void checkSession(
      Session session, String branch, boolean follow, List<TrackedPullRequest> own) {
    if (session.settings().workspace().kind() == Workspace.Kind.SCRATCH) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The session works in scratch, which has no origin to open a pull request on. Use a clone or a worktree.");
    }
    List<TrackedPullRequest> others =
        own.stream().filter(each -> !each.branch().equals(branch)).toList();
    if (others.size() >= MAX_EACH) {
      throw ErrorCode.CONFLICT.exception(
          "A session opens at most %d pull requests. Fork it.".formatted(MAX_EACH));
    }
    if (follow) {
      checkCanFollow(session, others);
    }
  }

  static void checkBase(String branch, String base) {
    if (branch.equals(base)) {
      throw Problem.invalid(
          "'%s' is the branch that the pull request would be merged into. Publish to another branch."
              .formatted(branch));
    }
  }

  /**
   * Gives the pull request that is to be updated, if there is one. Another's that has ended is in
   * nobody's way.
   */
  static Optional<PullRequest> toUpdate(PullRequest found, boolean isOwn) {
    if (found.state() == PullRequest.State.OPEN && !isOwn) {
      throw ErrorCode.CONFLICT.exception(
          "The branch '%s' has a pull request that this session did not open: %s. Publish to another branch."
              .formatted(found.branch(), found.url()));
    }
    if (found.state() != PullRequest.State.OPEN && isOwn) {
      throw ErrorCode.CONFLICT.exception(
          (found.state() == PullRequest.State.MERGED
                  ? "The pull request %s has been merged. Publish to another branch for a new one."
                  : "The pull request %s has been closed. Reopen it, or publish to another branch.")
              .formatted(found.url()));
    }
    return Optional.of(found).filter(any -> isOwn);
  }

  private static void checkCanFollow(Session session, List<TrackedPullRequest> others) {
    if (session.hasBegunToStop() || (session.settings().task() != null && !session.staysOpen())) {
      throw ErrorCode.SESSION_STOPPED.exception(
          (session.settings().task() == null
                  ? "The session has stopped"
                  : "A task stops once it is done")
              + ", so it could not act on feedback. Fork it and publish the fork, or leave 'follow' out.");
    }
    if (session.settings().workspace().kind() == Workspace.Kind.DIRECTORY) {
      throw ErrorCode.CONFLICT.exception(
          "Following merges others' commits into the workspace, and this one is your own directory. Use a worktree or a clone, or leave 'follow' out.");
    }
    if (!session.settings().turns()) {
      throw ErrorCode.CONFLICT.exception(
          "The session's agent has no turns, so nothing would say when a fix is done. Leave 'follow' out.");
    }
    others.stream()
        .filter(other -> other.active().isPresent())
        .findFirst()
        .ifPresent(
            other -> {
              throw ErrorCode.CONFLICT.exception(
                  "The session follows %s, and has one workspace. Stop following that first."
                      .formatted(other.link().url()));
            });
  }
}
