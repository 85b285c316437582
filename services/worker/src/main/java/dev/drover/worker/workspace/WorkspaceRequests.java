package dev.drover.worker.workspace;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.checkpoint.RewindCheckpoint;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.FormerHome;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.guard.DirectoryGuard;
import dev.drover.worker.workspace.merge.Rebaser;
import dev.drover.worker.workspace.worktree.WorktreeUpkeep;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The jobs on one session's {@link LocalCopy}: prepare, save, answer a request, and delete it.
 * {@link Workspaces} gives an instance to one job at a time.
 */
public final class WorkspaceRequests {

  private final LocalCopy copy;
  private final CommandRunner commands;
  private final Workspaces workspaces;
  private final Blobs blobs;
  private final WorktreeUpkeep worktree;
  private final CopyUpdater updater;
  private final ConversationUpkeep memory;

  WorkspaceRequests(LocalCopy copy, CommandRunner commands, Workspaces workspaces) {
    this.copy = copy;
    this.commands = commands;
    this.workspaces = workspaces;
    this.blobs = workspaces.blobs;
    this.worktree = new WorktreeUpkeep(copy, commands, workspaces.roots.of(commands));
    this.updater = new CopyUpdater(copy, commands, workspaces);
    this.memory = new ConversationUpkeep(copy, commands);
  }

  /**
   * A workspace that an agent can start in.
   *
   * @param forgotten the session came from elsewhere, and its conversation's files did not
   */
  public record Ready(Path directory, boolean forgotten) {}

  /**
   * Makes or restores the workspace if need be, applies people's edits, and runs the set-up
   * command. {@code events} hears what users should know.
   */
  public Ready prepare(
      RestorePoint restorePoint, ConversationFiles conversation, Consumer<Payload> events) {
    Workspace workspace = restorePoint.workspace();
    LocalCopy.Metadata metadata =
        workspaces.checkpointWriters.withoutLostBase(
            copy, updater.upToDate(restorePoint, true, events), events);
    metadata = memory.outOfFormerHome(metadata, conversation, FormerHome::move);
    boolean rehomed = !Path.of(metadata.home()).equals(commands.home());
    if (rehomed) {
      metadata = copy.write(metadata.withHome(commands.home()));
    }
    if (workspace.setup() != null && !metadata.setUp()) {
      SetUpCommand.run(commands, workspace.setup(), Path.of(metadata.directory()), events);
      copy.write(metadata.afterSetUp());
    }
    workspaces.checkpointWriters.beginTurn(copy, metadata, commands);
    boolean forgotten = memory.checkLost(conversation, Path.of(metadata.home()), rehomed);
    return new Ready(Path.of(metadata.directory()), forgotten);
  }

  /** The same for a person, whom a set-up command that fails does not keep out. */
  public Path prepareForPerson(
      RestorePoint restorePoint, ConversationFiles conversation, Consumer<Payload> events) {
    try {
      prepare(restorePoint, conversation, events);
    } catch (DroverException e) {
      if (!ErrorCode.SETUP_FAILED.matches(e)) {
        throw e;
      }
    }
    PreparedCopy ready = prepared();
    memory.noteMissing(ready.metadata(), conversation);
    return ready.directory();
  }

  /** Whether the copy lacks some of what the log says, so that saving it would lose that. */
  public boolean isBehind(RestorePoint restorePoint) {
    return copy.metadata()
        .filter(
            metadata ->
                metadata.isBehind(restorePoint.checkpoint())
                    || !restorePoint.editsAfter(metadata.edited()).isEmpty())
        .isPresent();
  }

  /** Puts a prompt's files into the prepared workspace, and returns their paths in it. */
  public List<String> attach(List<Blob> files) {
    return files.stream().map(updater.editor(copy.metadata().orElseThrow())::attach).toList();
  }

  /** Comes after {@link #prepare}, and before each prompt reaches the agent. */
  public void beginTurn(Consumer<Payload> events) {
    updater
        .local()
        .ifPresent(
            metadata -> {
              worktree.turnBegins(metadata, events);
              // People go on working in their own directory between turns.
              if (!metadata.isOurs()) {
                workspaces.checkpointWriters.beginTurn(copy, metadata, commands);
              }
            });
  }

  /** Comes after {@link #prepare}. */
  public PreparedCopy prepared() {
    return updater.prepared(copy.metadata().orElseThrow());
  }

  /** Empty if the workspace was never made. {@code events} hears of what could not be saved. */
  public Optional<CheckpointSaved> save(
      CheckpointId id, ConversationFiles conversation, Consumer<Payload> events) {
    commands.begin("saving a checkpoint");
    // The owner may have stored a key during the turn, whose agent still runs in the former home.
    Optional<LocalCopy.Metadata> local =
        updater
            .local()
            .map(metadata -> memory.outOfFormerHome(metadata, conversation, FormerHome::copy));
    local.ifPresent(metadata -> concludeRebase(metadata, events));
    local.ifPresent(worktree::turnEnded);
    Optional<CheckpointSaved> saved =
        local.map(
            metadata ->
                workspaces.checkpointWriters.save(
                    copy, metadata, commands, id, conversation, events));
    Disk.delete(copy.restoredFile());
    copy.metadataFile().toFile().setLastModified(System.currentTimeMillis());
    return saved;
  }

  /** Does what {@link WorkerRequest.Rewind} says. No agent may be in the copy. */
  public CheckpointId prepareRewind(WorkerRequest.Rewind request, ConversationFiles conversations) {
    LocalCopy.Metadata metadata =
        updater.upToDate(RestorePoint.of(request.site()), true, unheard -> {});
    if (!metadata.isBehind(request.before())) {
      throw rewindOvertaken();
    }
    memory.noteMissing(metadata, conversations);
    CheckpointId before = save(request.before(), conversations, unheard -> {}).orElseThrow().id();
    commands.begin("preparing the rewind");
    new RewindCheckpoint(new Checkpoints(blobs.store(), copy.session), copy.emptyTemporary())
        .store(request.after(), before, request.target(), request.what());
    new PreparedRewind(before, request.what()).write(copy, request.after());
    return before;
  }

  public static DroverException rewindOvertaken() {
    return ErrorCode.CONFLICT.exception(
        "The session is still in use on its worker, so nothing was rewound. Try again.");
  }

  /** Returns what {@link WorkerRequest.WorkspaceRequest} says of each. */
  public Object answer(WorkerRequest.WorkspaceRequest question) {
    return answer(question, () -> AgentActivity.ABSENT);
  }

  /** The same, for a session that may be hosted here. */
  public Object answer(WorkerRequest.WorkspaceRequest question, Supplier<AgentActivity> activity) {
    boolean mayReplace = !question.isRead() && activity.get() == AgentActivity.ABSENT;
    return new WorkspaceAnswers(copy, commands, workspaces, updater)
        .answer(
            question,
            updater.upToDate(RestorePoint.of(question.site()), mayReplace, unheard -> {}),
            activity);
  }

  /**
   * Takes what a session that has stopped has put in the user's repository out of it: its worktree,
   * whose work it keeps, or its sandbox's placeholders. Returns whether there was any.
   */
  public boolean unlinkWorktree() {
    if (DirectoryGuard.hasPlaceholders(copy)) {
      workspaces.readers.without(copy.session, () -> DirectoryGuard.release(copy));
      return true;
    }
    if (!WorktreeUpkeep.mayBeLinked(copy)) {
      return false;
    }
    updater
        .local()
        .ifPresent(
            metadata -> workspaces.readers.without(copy.session, () -> worktree.unlink(metadata)));
    return true;
  }

  /** Deletes the copy if the checkpoint holds all of it, and the blob store has that. */
  public void discardIfSavedAs(CheckpointId accepted) {
    updater
        .local()
        .filter(
            metadata ->
                metadata.saved() != null
                    && metadata.saved().id().equals(accepted)
                    && metadata.isOurs()
                    && !updater.hasUnsavedWork(metadata)
                    && workspaces.checkpointWriters.isStored(copy.session, accepted))
        .ifPresent(this::remove);
  }

  /** Deletes the copy and the agent's conversation files, but never a user's directory. */
  public void erase() {
    copy.metadata()
        .ifPresent(
            metadata -> {
              memory.delete(metadata);
              worktree.forget(metadata, copy.root);
              remove(metadata);
            });
    DirectoryGuard.release(copy);
    Disk.delete(copy.root);
  }

  /** A failure here must not cost the checkpoint. */
  private void concludeRebase(LocalCopy.Metadata metadata, Consumer<Payload> events) {
    try {
      if (metadata.isOurs() && Rebaser.mayBeConflicted(copy)) {
        Rebaser.concludeIfResolved(updater.prepared(metadata).uncancellable());
      }
    } catch (DroverException e) {
      events.accept(Notice.warning("The rebase could not be concluded. " + e.getMessage()));
    }
  }

  /** For a read, which may find an agent in the copy. */
  LocalCopy.Metadata upToDate(RestorePoint restorePoint) {
    return updater.upToDate(restorePoint, false, unheard -> {});
  }

  private void remove(LocalCopy.Metadata metadata) {
    commands.begin("removing the workspace");
    workspaces.checkpointWriters.forget(copy.session);
    Disk.delete(copy.metadataFile());
    workspaces.readers.endAll(copy.session);
    worktree.forget(metadata, copy.work());
    Stream.of(
            copy.work(),
            copy.state(),
            copy.temporary(),
            copy.standIn(),
            copy.cache(),
            copy.sandbox(),
            copy.baseFilesList(),
            copy.mergedFile(),
            copy.setAside(),
            copy.restoredFile())
        .forEach(Disk::delete);
    // It stays if unsaved files were moved aside.
    copy.root.toFile().delete();
  }
}
