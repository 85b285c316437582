package dev.drover.worker.workspace;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.DiffScope;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.FileViewer;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.diff.WorkspaceDiffs;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.merge.Rebaser;
import dev.drover.worker.workspace.pull.WorkPacker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Gives each request about a copy that is up to date to the class that answers it. */
final class WorkspaceAnswers {
  private final LocalCopy copy;
  private final CommandRunner commands;
  private final Workspaces workspaces;
  private final Blobs blobs;
  private final CopyUpdater updater;

  WorkspaceAnswers(
      LocalCopy copy, CommandRunner commands, Workspaces workspaces, CopyUpdater updater) {
    this.copy = copy;
    this.commands = commands;
    this.workspaces = workspaces;
    this.blobs = workspaces.blobs;
    this.updater = updater;
  }

  /** Returns what {@link WorkerRequest.WorkspaceRequest} says of each. */
  Object answer(
      WorkerRequest.WorkspaceRequest question,
      LocalCopy.Metadata metadata,
      Supplier<AgentActivity> activity) {
    if (question instanceof WorkerRequest.Refresh) {
      return true;
    }
    commands.begin("reading the workspace");
    if (question instanceof WorkerRequest.CheckEditable editable) {
      return Files.exists(updater.editor(metadata).check(editable.path()), NOFOLLOW_LINKS);
    }
    Blobs results = blobs.keeping(requireNonNullElse(question.lifetime(), Lifetime.LASTING));
    if (question instanceof WorkerRequest.Browse browse) {
      return new FileViewer(
              copy.session, Path.of(metadata.directory()), results, commands.secrets())
          .show(browse.path());
    }
    if (metadata.start() == null && !metadata.isOurs()) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The session's workspace was not a git repository when it began. Start a session in one.");
    }
    if (question instanceof WorkerRequest.Pull pull) {
      commands.begin("packing the session's work");
      return new WorkPacker(updater.prepared(metadata), blobs).pack(pull);
    }
    BranchRequests branches =
        new BranchRequests(
            updater.prepared(metadata),
            workspaces,
            activity,
            () -> !updater.hasUnsavedWork(metadata));
    if (question instanceof WorkerRequest.Publish publish) {
      commands.begin("publishing");
      return branches.publish(publish);
    }
    if (question instanceof WorkerRequest.Merge merge) {
      commands.begin("merging origin's branches");
      return branches.merge(merge);
    }
    if (question instanceof WorkerRequest.Rebase rebase) {
      commands.begin("rebasing");
      return branches.rebase(rebase);
    }
    if (question instanceof WorkerRequest.FindOrigin) {
      return branches.origin();
    }
    WorkspaceDiffs diffs =
        new WorkspaceDiffs(
            copy,
            metadata,
            commands,
            results,
            standIn ->
                new WorkspaceFactory(standIn, metadata.workspace(), commands, workspaces).source());
    if (question instanceof WorkerRequest.Compare compare) {
      return compare.listed()
          ? diffs.changes(
              compare.scope(), Rebaser.conflictsIn(updater.prepared(metadata)).orElse(null))
          : diffs.patch(compare.scope());
    }
    if (question instanceof WorkerRequest.Content content) {
      return diffs.content(content.scope(), content.side());
    }
    return diffs.patch(DiffScope.ALL);
  }
}
