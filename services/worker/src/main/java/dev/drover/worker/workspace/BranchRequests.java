package dev.drover.worker.workspace;

import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkspaceOrigin;
import dev.drover.worker.check.ProtectedFiles;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.Remotes;
import dev.drover.worker.workspace.merge.OriginMerger;
import dev.drover.worker.workspace.publish.BranchPublisher;
import dev.drover.worker.workspace.publish.OriginBranches;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The requests about a workspace's branches and its origin: publish, merge and origin. */
final class BranchRequests {
  private final PreparedCopy workspace;
  private final Workspaces workspaces;
  private final Supplier<AgentActivity> activity;
  private final OriginMerger merger;

  BranchRequests(
      PreparedCopy workspace,
      Workspaces workspaces,
      Supplier<AgentActivity> activity,
      BooleanSupplier isAllSaved) {
    this.workspace = workspace;
    this.workspaces = workspaces;
    this.activity = activity;
    this.merger = new OriginMerger(workspace, isAllSaved);
  }

  WorkspacePublished publish(WorkerRequest.Publish request) {
    checkHasRepository("publish to");
    if (workspace.metadata().isOurs()) {
      // During a turn the merge stays unfinished, and publishing refuses that.
      betweenTurns(
          () -> {
            merger.concludeToPublish(request.stoppedAt());
            return true;
          });
    }
    return new BranchPublisher(workspace, roots(), remotes(), request).publish();
  }

  MergeResult merge(WorkerRequest.Merge request) {
    checkHasRepository("merge into");
    if (!workspace.metadata().isOurs()) {
      throw ErrorCode.CONFLICT.exception(
          "The session works in your own directory, and Drover merges nothing into that. Pull the branch yourself, or use a worktree or a clone.");
    }
    if (!workspace.git().hasRepository()) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The workspace's .git is gone or damaged, so nothing can be merged into it.");
    }
    return betweenTurns(
            () -> {
              try {
                return ProtectedFiles.acceptingChangesOf(
                    workspace, () -> merger.merge(branches(), request.branch(), request.base()));
              } finally {
                // What came in is not the next turn's change.
                workspaces.checkpointWriters.beginTurn(
                    workspace.copy(), workspace.metadata(), workspace.commands());
                workspace.copy().emptyTemporary();
              }
            })
        .orElseThrow(
            () ->
                ErrorCode.INTERRUPTED.exception(
                    "A turn is running, so nothing was merged. Ask again when it has ended."));
  }

  WorkspaceOrigin origin() {
    checkHasRepository("publish to");
    Base base = workspace.metadata().origin();
    return new WorkspaceOrigin(branches().url().orElse(null), base == null ? null : base.target());
  }

  /** Empty if a turn is running. One that begins later sees the mark, and waits for this job. */
  private <T> Optional<T> betweenTurns(Supplier<T> work) {
    SessionId session = workspace.copy().session;
    workspaces.merging.add(session);
    try {
      return activity.get() == AgentActivity.WORKING ? Optional.empty() : Optional.of(work.get());
    } finally {
      workspaces.merging.remove(session);
    }
  }

  private void checkHasRepository(String purpose) {
    if (workspace.metadata().start() == null) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "A scratch workspace has no repository to %s. Take its work with: drover diff %s"
              .formatted(purpose, workspace.copy().session));
    }
  }

  private OriginBranches branches() {
    return new OriginBranches(workspace, roots(), remotes());
  }

  private AllowedDirectories roots() {
    return workspaces.roots.of(workspace.commands());
  }

  private Remotes remotes() {
    return workspaces.remotesOf(workspace.metadata().workspace(), workspace.commands());
  }
}
