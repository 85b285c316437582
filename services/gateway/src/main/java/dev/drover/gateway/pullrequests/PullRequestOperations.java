package dev.drover.gateway.pullrequests;

import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.REPORTS_PROGRESS;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.OneSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestList;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Payload.WorkspacePublished;

/**
 * Publishing and pull requests. Commit a session's work to a branch, and follow its pull requests.
 */
public final class PullRequestOperations {
  record Publish(SessionId session, @JsonUnwrapped Publication publication)
      implements AboutSession {}

  record OnePullRequest(SessionId session, long number) implements AboutSession {}

  static final Operation<Publish, WorkspacePublished> PUBLISH =
      Operation.post(
              "publish", "/v1/sessions/{session}/publish", Publish.class, WorkspacePublished.class)
          .summary("Commit the session's work to a branch, and open or update its pull request")
          .needs(Right.CONTROL_SESSION)
          .traits(IDEMPOTENT, REPORTS_PROGRESS)
          .handledBy(
              PullRequests.class,
              (pullRequests, in, call) ->
                  pullRequests.publish(in.session(), in.publication(), call));

  static final Operation<OneSession, PullRequestList> LIST =
      Operation.get(
              "pullRequests",
              "/v1/sessions/{session}/pull-requests",
              OneSession.class,
              PullRequestList.class)
          .summary("List the session's pull requests, and whether each is followed")
          .needs(Right.READ_SESSION)
          .rpc("ListPullRequests")
          .handledBy(PullRequestQueries.class, (queries, in, call) -> queries.list(in.session()));

  static final Operation<OnePullRequest, PullRequestView> UNFOLLOW =
      Operation.delete(
              "unfollowPullRequest",
              "/v1/sessions/{session}/pull-requests/{number}/follow",
              OnePullRequest.class,
              PullRequestView.class)
          .summary("Stop following a pull request")
          .needs(Right.CONTROL_SESSION)
          .handledBy(
              PullRequests.class,
              (pullRequests, in, call) -> pullRequests.unfollow(in.session(), in.number(), call));

  private PullRequestOperations() {}
}
