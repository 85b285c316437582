package dev.drover.gateway.pullrequests;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.workspace.Publications;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestList;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Publishes a session's work. Opening a pull request is not built yet, and is refused. */
public final class PullRequests implements PullRequestPublisher {
  private final Publications publications;

  public PullRequests(Publications publications) {
    this.publications = publications;
  }

  public Future<WorkspacePublished> publish(SessionId id, Publication asked, Call call) {
    return publish(id, asked, null, call);
  }

  /** {@code closes} is the number of an issue that the pull request's merge closes. */
  public Future<WorkspacePublished> publish(
      SessionId id, Publication asked, @Nullable Long closes, Call call) {
    return asked.pullRequest() == null
        ? publications.publish(id, asked, call)
        : Future.failedFuture(Problem.invalid("This gateway opens no pull requests yet."));
  }

  /** Completes once {@link #isFollowed} knows all that any gateway has stored. */
  public Future<Void> catchUp() {
    return Future.succeededFuture();
  }

  public boolean isFollowed(SessionId id) {
    return false;
  }

  /** Has the repository's followed pull requests polled soon. */
  public void hasten(String repositoryUrl) {}

  Future<PullRequestList> list(SessionId id) {
    return Future.succeededFuture(new PullRequestList(List.of()));
  }

  Future<PullRequestView> unfollow(SessionId id, long number, Call call) {
    return Future.failedFuture(
        ErrorCode.NOT_FOUND.exception("The session has no such pull request."));
  }
}
