package dev.drover.gateway.pullrequests;

import dev.drover.gateway.forge.FakeForge;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkspaceOrigin;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A workspace and its branch on a {@link FakeForge}. It pushes only what is a fast-forward. */
final class FakeBranches implements Branches {
  /** The commits that Drover has pushed, oldest first. */
  final List<String> pushed = new CopyOnWriteArrayList<>();

  volatile @Nullable Failure pushError;

  /** What the next merge that brings anything in leaves with markers. */
  volatile List<String> willConflict = List.of();

  private final FakeForge forge;
  private String atOrigin = "start";
  private String inWorkspace = "start";
  private boolean isChanged;
  private boolean hasBase;
  private List<String> markers = List.of();

  FakeBranches(FakeForge forge) {
    this.forge = forge;
  }

  /** The agent changes a file, and resolves any conflict. */
  synchronized void edit() {
    isChanged = true;
    markers = List.of();
  }

  synchronized void personPushes(String branch, String commit) {
    atOrigin = commit;
    forge.push(branch, commit);
  }

  @Override
  public Future<WorkspaceOrigin> origin(Session session, Requester requester) {
    return Future.succeededFuture(
        new WorkspaceOrigin(forge.repository().url(), session.settings().workspace().ref()));
  }

  @Override
  public synchronized Future<MergeResult> merge(
      Session session, String branch, @Nullable String base, Requester requester) {
    boolean branchCameIn = !inWorkspace.equals(atOrigin);
    boolean baseCameIn = base != null && !hasBase;
    if (branchCameIn || baseCameIn) {
      markers = willConflict;
      willConflict = List.of();
    }
    inWorkspace = atOrigin;
    hasBase |= baseCameIn;
    isChanged |= baseCameIn;
    return Future.succeededFuture(
        new MergeResult(
            new MergeResult.Branch(
                branch, atOrigin, branchCameIn, base == null ? markers : List.of()),
            base == null ? null : new MergeResult.Branch(base, "base", baseCameIn, markers)));
  }

  @Override
  public synchronized Future<WorkspacePublished> push(
      Session session, Publication asked, @Nullable Request key, Requester requester) {
    if (!inWorkspace.equals(atOrigin) || !markers.isEmpty()) {
      return Future.failedFuture(ErrorCode.CONFLICT.exception("The branch has other commits."));
    }
    if (pushError != null) {
      return Future.succeededFuture(
          new WorkspacePublished(asked.branch(), "unpushed", false, null, null, pushError));
    }
    if (isChanged) {
      isChanged = false;
      inWorkspace = "c" + (pushed.size() + 1);
      atOrigin = inWorkspace;
      pushed.add(inWorkspace);
    }
    forge.push(asked.branch(), inWorkspace);
    return Future.succeededFuture(
        new WorkspacePublished(asked.branch(), inWorkspace, true, null, null, null));
  }
}
