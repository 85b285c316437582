package dev.drover.gateway.pullrequests;

import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.Subject;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.event.Request;
import dev.drover.model.internal.Records;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that Drover stores of one pull request. A session has at most one for each branch.
 *
 * @param origin the URL that the session pushes to
 * @param repository that repository's address in a browser
 * @param state as it was last seen
 * @param pushedAt when {@code published} was pushed
 * @param request the idempotency key of the latest publish, as a stopped session's log takes none
 * @param following present once it was ever followed
 */
record TrackedPullRequest(
    SessionId session,
    String origin,
    String repository,
    PullRequestLink link,
    String base,
    PullRequest.State state,
    WorkspacePublished published,
    Instant pushedAt,
    @Nullable Request request,
    Wording wording,
    @Nullable Following following) {

  /** Names a pull request before it has a number. */
  record Id(SessionId session, String branchDigest) {
    static Id of(SessionId session, String branch) {
      return new Id(session, Ids.digest(branch));
    }
  }

  /**
   * What publishes have asked for. The same words a second time do not undo a person's edit.
   *
   * @param closes the number of an issue
   */
  record Wording(@Nullable String title, @Nullable String bodyDigest, @Nullable Long closes) {
    static final Wording NONE = new Wording(null, null, null);

    Wording plus(PullRequestOptions asked, @Nullable Long issue) {
      return new Wording(
          asked.title() == null ? title : asked.title(),
          asked.body() == null ? bodyDigest : Ids.digest(asked.body()),
          issue == null ? closes : issue);
    }
  }

  Id id() {
    return Id.of(session, branch());
  }

  String branch() {
    return published.branch();
  }

  Subject subject() {
    return Subject.pullRequest(link.number());
  }

  /** Present while it is followed. */
  Optional<Following> active() {
    return Optional.ofNullable(following).filter(any -> any.endReason() == null);
  }

  TrackedPullRequest with(Following next) {
    return Records.with(this, "following", next);
  }

  TrackedPullRequest in(PullRequest.State seen) {
    return Records.with(this, "state", seen);
  }

  TrackedPullRequest pushed(WorkspacePublished done, Instant now) {
    return done.commit().equals(published.commit())
        ? this
        : Records.with(Records.with(this, "published", done), "pushedAt", now);
  }

  PullRequestView view() {
    return new PullRequestView(
        link.url(),
        link.number(),
        branch(),
        base,
        PullRequestView.State.valueOf(state.name()),
        published.commit(),
        active().isPresent(),
        following == null ? 0 : following.rounds(),
        active().map(Following::waitsFor).orElse(null),
        following == null ? null : following.endReason());
  }
}
