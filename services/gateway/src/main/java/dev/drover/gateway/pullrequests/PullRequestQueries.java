package dev.drover.gateway.pullrequests;

import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.SessionId;
import dev.drover.model.api.PullRequestList;
import io.vertx.core.Future;

/** Lists a session's pull requests from what is stored. It asks no forge. */
public final class PullRequestQueries {
  private final PullRequestTopic topic;
  private final SessionLookup sessions;

  PullRequestQueries(PullRequestTopic topic, SessionLookup sessions) {
    this.topic = topic;
    this.sessions = sessions;
  }

  Future<PullRequestList> list(SessionId id) {
    return sessions
        .get(id)
        .compose(session -> topic.catchUp())
        .map(
            read ->
                new PullRequestList(
                    topic.table().of(id).stream().map(TrackedPullRequest::view).toList()));
  }
}
