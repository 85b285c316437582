package dev.drover.worker.workspace;

import dev.drover.model.SessionId;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkspaceOrigin;
import dev.drover.worker.check.ProtectedFiles;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.CurrentBase;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remotes;
import dev.drover.worker.workspace.merge.NewBase;
import dev.drover.worker.workspace.merge.OriginMerger;
import dev.drover.worker.workspace.merge.RebasePlan;
import dev.drover.worker.workspace.merge.Rebaser;
import dev.drover.worker.workspace.publish.BranchPublisher;
import dev.drover.worker.workspace.publish.OriginBranches;
import dev.drover.worker.workspace.publish.UnfinishedWork;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The requests about a workspace's branches and its origin: publish, merge, rebase and origin. */
final class BranchRequests {
  private final PreparedCopy workspace;
  private final Workspaces workspaces;
  private final Supplier<AgentActivity> activity;
  private final OriginMerger merger;
  private final BooleanSupplier isAllSaved;

  BranchRequests(
      PreparedCopy workspace,
      Workspaces workspaces,
      Supplier<AgentActivity> activity,
      BooleanSupplier isAllSaved) {
    this.workspace = workspace;
    this.workspaces = workspaces;
    this.activity = activity;
    this.isAllSaved = isAllSaved;
    this.merger = new OriginMerger(workspace, isAllSaved);
  }

  WorkspacePublished publish(WorkerRequest.Publish request) {
    checkHasRepository("publish to");
    if (workspace.metadata().isOurs()) {
      // During a turn the merge stays unfinished, and publishing refuses that.
      betweenTurns(
          () -> {
            merger.concludeToPublish(request.stoppedAt());
            return conflictsOfRebase(request.stoppedAt());
          });
      checkNoRebaseIsConflicted();
    }
    return new BranchPublisher(workspace, roots(), remotes(), request).publish();
  }

  MergeResult merge(WorkerRequest.Merge request) {
    checkMayChange("merge into");
    return betweenTurns(
            () -> {
              conflictsOfRebase(null).ifPresent(left -> checkNoRebaseIsConflicted());
              return bringingIn(
                  workspace, () -> merger.merge(branches(), request.branch(), request.base()));
            })
        .orElseThrow(
            () ->
                ErrorCode.INTERRUPTED.exception(
                    "A turn is running, so nothing was merged. Ask again when it has ended."));
  }

  RebaseResult rebase(WorkerRequest.Rebase request) {
    checkMayChange("rebase in");
    return betweenTurns(
            () -> request.abort() ? changing(Rebaser::abort) : rebaseOnto(request.onto()))
        .orElseThrow(
            () ->
                ErrorCode.CONFLICT.exception(
                    "A turn is running, so nothing was changed. Wait for its end, or interrupt it."));
  }

  WorkspaceOrigin origin() {
    checkHasRepository("publish to");
    Base base = workspace.metadata().origin();
    return new WorkspaceOrigin(branches().url().orElse(null), base == null ? null : base.target());
  }

  private RebaseResult rebaseOnto(@Nullable String name) {
    Optional<RebaseResult> unfinished = conflictsOfRebase(null);
    if (unfinished.isPresent()) {
      if (name != null && !List.of(name, "origin/" + name).contains(unfinished.get().onto())) {
        checkNoRebaseIsConflicted();
      }
      return unfinished.get();
    }
    merger.concludeToPublish(null);
    Git git = workspace.git();
    new UnfinishedWork(git).checkSettled();
    // Before the fetch, which may bring a target that has lost this commit.
    String base = CurrentBase.of(git, workspace.copy(), workspace.metadata());
    OriginBranches origin = branches();
    NewBase onto = new NewBases(workspace, origin, roots()).find(name);
    return RebasePlan.of(workspace, base, onto, origin.lastPublished())
        .map(plan -> changing(rebaser -> rebaser.apply(plan)))
        .orElseGet(
            () -> new RebaseResult(onto.name(), onto.commit(), List.of(), false, null, null));
  }

  /** A cancel comes too late from here on, as it would leave half a rebase. */
  private RebaseResult changing(Function<Rebaser, RebaseResult> step) {
    PreparedCopy steady = workspace.uncancellable();
    return bringingIn(steady, () -> step.apply(new Rebaser(steady, isAllSaved)));
  }

  /** Ends a rebase whose markers are gone, and returns the one that still has some. */
  private Optional<RebaseResult> conflictsOfRebase(@Nullable Instant date) {
    return Rebaser.mayBeConflicted(workspace.copy())
        ? new Rebaser(workspace.uncancellable(), isAllSaved).conflictsLeft(date)
        : Optional.empty();
  }

  private void checkNoRebaseIsConflicted() {
    if (Rebaser.mayBeConflicted(workspace.copy())) {
      new Rebaser(workspace, isAllSaved).checkNoneIsConflicted();
    }
  }

  /** What comes in is neither the next turn's change, nor a change of a protected file. */
  private <T> T bringingIn(PreparedCopy into, Supplier<T> work) {
    try {
      return ProtectedFiles.acceptingChangesOf(into, work);
    } finally {
      workspaces.checkpointWriters.beginTurn(into.copy(), into.metadata(), into.commands());
      into.copy().emptyTemporary();
    }
  }

  private void checkMayChange(String purpose) {
    checkHasRepository(purpose);
    if (!workspace.metadata().isOurs()) {
      throw ErrorCode.CONFLICT.exception(
          "The session works in your own directory, and Drover merges nothing into that. Pull the branch yourself, or use a worktree or a clone.");
    }
    if (!workspace.git().hasRepository()) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The workspace's .git is gone or damaged, so it has no repository to %s."
              .formatted(purpose));
    }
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
    if (workspace.metadata().workspace().kind() == Workspace.Kind.SCRATCH
        && workspace.metadata().start() != null) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The session was imported with no origin to %s. Take its work with: drover pull %s"
              .formatted(purpose, workspace.copy().session));
    }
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
