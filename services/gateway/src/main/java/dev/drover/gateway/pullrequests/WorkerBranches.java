package dev.drover.gateway.pullrequests;

import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.workspace.Workspaces;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.session.Session;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkspaceOrigin;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Asks the workers. */
record WorkerBranches(Workspaces workspaces) implements Branches {
  @Override
  public Future<WorkspaceOrigin> origin(Session session, Requester requester) {
    return workspaces.origin(session, requester);
  }

  @Override
  public Future<MergeResult> merge(
      Session session, String branch, @Nullable String base, Requester requester) {
    return workspaces.merge(session, branch, base, requester);
  }

  @Override
  public Future<WorkspacePublished> push(
      Session session, Publication asked, @Nullable Request key, Requester requester) {
    return workspaces.publishUnlogged(session, asked, key, requester);
  }
}
