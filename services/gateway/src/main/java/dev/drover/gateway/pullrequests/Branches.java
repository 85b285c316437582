package dev.drover.gateway.pullrequests;

import dev.drover.gateway.loop.Requester;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.session.Session;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkspaceOrigin;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** What pull requests need of a session's worker. Each action may be repeated. */
interface Branches {
  Future<WorkspaceOrigin> origin(Session session, Requester requester);

  /** Brings origin's branch, and then the base if one is given, into the workspace. */
  Future<MergeResult> merge(
      Session session, String branch, @Nullable String base, Requester requester);

  /** Commits and pushes, and writes no event. A push that fails is in the result. */
  Future<WorkspacePublished> push(
      Session session, Publication asked, @Nullable Request key, Requester requester);
}
