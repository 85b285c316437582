package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Edit;
import dev.drover.model.session.Rewinds;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.checkpoint.IgnoredFiles;
import dev.drover.worker.workspace.copy.FileEditor;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.merge.SavedMerge;
import dev.drover.worker.workspace.worktree.WorktreeUpkeep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a session's {@link LocalCopy} to the state that the log describes: its latest checkpoint,
 * a later merge, and people's edits. Work that no checkpoint holds is moved aside, never deleted.
 */
final class CopyUpdater {
  private static final Logger LOG = LoggerFactory.getLogger(CopyUpdater.class);

  private final LocalCopy copy;
  private final CommandRunner commands;
  private final Workspaces workspaces;
  private final Blobs blobs;
  private final WorktreeUpkeep worktree;

  CopyUpdater(LocalCopy copy, CommandRunner commands, Workspaces workspaces) {
    this.copy = copy;
    this.commands = commands;
    this.workspaces = workspaces;
    this.blobs = workspaces.blobs;
    this.worktree = new WorktreeUpkeep(copy, commands, workspaces.roots.of(commands));
  }

  /**
   * Makes or restores the copy if it is missing or behind, and applies the edits that it lacks.
   *
   * @param mayReplace no agent is in the copy, so it is restored if it lacks another worker's merge
   */
  LocalCopy.Metadata upToDate(
      RestorePoint restorePoint, boolean mayReplace, Consumer<Payload> events) {
    LocalCopy.Metadata metadata =
        ifRestored(restorePoint, this::local)
            .filter(local -> !(mayReplace && lacksMerge(local, restorePoint)))
            .orElseGet(
                () ->
                    workspaces.readers.without(
                        copy.session, () -> restoreWithMerge(restorePoint, events)));
    finishRewind(metadata);
    return edited(metadata, restorePoint.editsAfter(metadata.edited()), events);
  }

  /**
   * The copy as it is, if it needs no restore and lacks no edit. Changes nothing.
   *
   * @param updated {@link #upToDate} has just run, so a worktree is as settled as it will get
   */
  Optional<LocalCopy.Metadata> ifUpToDate(RestorePoint restorePoint, boolean updated) {
    return ifRestored(restorePoint, copy::metadata)
        .filter(metadata -> updated || worktree.isSettled(metadata))
        .filter(metadata -> restorePoint.editsAfter(metadata.edited()).isEmpty());
  }

  /** The copy, if it exists, with its worktree settled. */
  Optional<LocalCopy.Metadata> local() {
    return copy.metadata()
        .map(
            metadata ->
                worktree.isSettled(metadata)
                    ? metadata
                    : workspaces.readers.without(copy.session, () -> worktree.settle(metadata)));
  }

  /** Whether deleting the copy could lose work. */
  boolean hasUnsavedWork(LocalCopy.Metadata metadata) {
    return workspaces.checkpointWriters.hasUnsavedWork(copy, metadata, commands)
        && !new SavedMerge(prepared(metadata)).holdsAllChanges();
  }

  PreparedCopy prepared(LocalCopy.Metadata metadata) {
    return new PreparedCopy(copy, metadata, commands, blobs.store());
  }

  FileEditor editor(LocalCopy.Metadata metadata) {
    return new FileEditor(Path.of(metadata.directory()), blobs, commands);
  }

  /** It is no part of the restore, as a crash may come between the two. */
  private void finishRewind(LocalCopy.Metadata metadata) {
    Manifest saved = metadata.saved();
    if (saved != null) {
      PreparedRewind.read(copy, saved.id())
          .ifPresent(
              rewind -> {
                if (rewind.what().hasFiles()) {
                  new IgnoredFiles(copy, commands).bringBack(metadata);
                }
                PreparedRewind.delete(copy, saved.id());
              });
    }
  }

  private boolean lacksMerge(LocalCopy.Metadata metadata, RestorePoint restorePoint) {
    CheckpointId own = metadata.saved() == null ? null : metadata.saved().id();
    CheckpointId logged = restorePoint.checkpoint();
    // A rewind that was called off has saved the copy under an id that the log lacks.
    return own != null
        && logged != null
        && (own.equals(logged) || Rewinds.isCheckpointBefore(own))
        && new SavedMerge(prepared(metadata)).isMissingSince(logged);
  }

  private LocalCopy.Metadata restoreWithMerge(RestorePoint restorePoint, Consumer<Payload> events) {
    LocalCopy.Metadata restored =
        restore(restorePoint.workspace(), restorePoint.checkpoint(), events);
    Optional<Long> lastEdit = new SavedMerge(prepared(restored)).editsBeforeMissing();
    if (lastEdit.isEmpty()) {
      return restored;
    }
    List<Edit> earlier =
        restorePoint.editsAfter(restored.edited()).stream()
            .filter(edit -> edit.seq() <= lastEdit.get())
            .toList();
    LocalCopy.Metadata metadata = edited(restored, earlier, events);
    new SavedMerge(prepared(metadata)).takeMissing(events);
    return metadata;
  }

  private LocalCopy.Metadata edited(
      LocalCopy.Metadata before, List<Edit> edits, Consumer<Payload> events) {
    LocalCopy.Metadata metadata = before;
    for (Edit edit : edits) {
      try {
        editor(metadata).apply(edit);
      } catch (DroverException e) {
        if (!ErrorCode.CONFLICT.matches(e)) {
          throw e;
        }
        // Trying again would fail every later turn too.
        events.accept(Notice.warning("An edit was not made. " + e.getMessage()));
      }
      metadata = copy.write(metadata.after(edit));
    }
    return metadata;
  }

  private Optional<LocalCopy.Metadata> ifRestored(
      RestorePoint restorePoint, Supplier<Optional<LocalCopy.Metadata>> found) {
    Workspace workspace = restorePoint.workspace();
    if (workspace.kind() == Workspace.Kind.DIRECTORY) {
      workspaces.roots.of(commands).resolve(requireNonNull(workspace.path()));
    }
    return found
        .get()
        .filter(
            local ->
                !local.isBehind(restorePoint.checkpoint())
                    && Files.isDirectory(Path.of(local.directory())));
  }

  private LocalCopy.Metadata restore(
      Workspace workspace, @Nullable CheckpointId latest, Consumer<Payload> events) {
    commands.begin(latest == null ? "making the workspace" : "restoring the workspace");
    LocalCopy.Metadata local = copy.metadata().orElse(null);
    WorkspaceFactory factory = new WorkspaceFactory(copy, workspace, commands, workspaces);
    if (latest == null) {
      workspaces.checkpointWriters.forget(copy.session);
      return factory.create();
    }
    Checkpoints checkpoints = new Checkpoints(blobs.store(), copy.session);
    Manifest manifest = checkpoints.manifest(latest);
    PreparedRewind rewind =
        PreparedRewind.read(copy, latest)
            .filter(
                prepared ->
                    local != null
                        && prepared.isOf(local)
                        && Files.isDirectory(Path.of(local.directory())))
            .orElse(null);
    if (local != null && rewind != null && !rewind.what().hasFiles()) {
      try (Checkpoint checkpoint = checkpoints.open(manifest)) {
        new ConversationUpkeep(copy, commands).delete(local);
        return factory.restoreMemory(local, checkpoint);
      }
    }
    if (local != null) {
      retire(local, rewind != null, events);
    }
    workspaces.checkpointWriters.forget(copy.session);
    Disk.delete(copy.state());
    Disk.delete(copy.mergedFile());
    // A rewind leaves an agent's own database where it is.
    if (rewind == null) {
      Disk.writeAtomically(copy.restoredFile(), new byte[0], false);
    }
    try (Checkpoint checkpoint = checkpoints.open(manifest)) {
      return factory.restore(checkpoint, events);
    }
  }

  /** Makes way for a later checkpoint. What a lost turn left here is moved aside, not deleted. */
  private void retire(LocalCopy.Metadata stale, boolean isRewound, Consumer<Payload> events) {
    // After a rewind, no checkpoint leads to a merge that came once the rewind had saved the copy.
    boolean isUnsaved =
        Files.isDirectory(copy.work())
            && (isRewound
                ? workspaces.checkpointWriters.hasUnsavedWork(copy, stale, commands)
                : hasUnsavedWork(stale));
    if (isRewound) {
      new IgnoredFiles(copy, commands).setAside(stale);
    }
    if (isUnsaved) {
      Path aside = copy.root.resolve("unsaved-" + System.currentTimeMillis());
      worktree.moveAside(stale, aside);
      String notice =
          "This worker had older files of the session that no checkpoint holds. They are in "
              + aside
              + ".";
      LOG.warn(notice);
      events.accept(Notice.warning(notice));
    }
    // The agent would find two versions of its conversation.
    new ConversationUpkeep(copy, commands).delete(stale);
    Disk.delete(copy.metadataFile());
  }
}
