package dev.drover.worker.workspace;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.DiffScope;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Edit;
import dev.drover.model.session.Rewinds;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.checkpoint.IgnoredFiles;
import dev.drover.worker.workspace.checkpoint.RewindCheckpoint;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.FileEditor;
import dev.drover.worker.workspace.copy.FileViewer;
import dev.drover.worker.workspace.copy.FormerHome;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.WorkspaceDiffs;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.guard.DirectoryGuard;
import dev.drover.worker.workspace.merge.Rebaser;
import dev.drover.worker.workspace.merge.SavedMerge;
import dev.drover.worker.workspace.pull.WorkPacker;
import dev.drover.worker.workspace.worktree.WorktreeUpkeep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that can be done to one session's {@link LocalCopy}: prepare, save, show, publish and delete
 * it. {@link Workspaces} gives an instance to one job at a time, and others to reads, which change
 * nothing.
 */
public final class WorkspaceRequests {
  private static final Logger LOG = LoggerFactory.getLogger(WorkspaceRequests.class);

  private final LocalCopy copy;
  private final CommandRunner commands;
  private final Workspaces workspaces;
  private final Blobs blobs;
  private final WorktreeUpkeep worktree;

  WorkspaceRequests(LocalCopy copy, CommandRunner commands, Workspaces workspaces) {
    this.copy = copy;
    this.commands = commands;
    this.workspaces = workspaces;
    this.blobs = workspaces.blobs;
    this.worktree = new WorktreeUpkeep(copy, commands, workspaces.roots.of(commands));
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
            copy, upToDate(restorePoint, true, events), events);
    metadata = outOfFormerHome(metadata, conversation, FormerHome::move);
    boolean rehomed = !Path.of(metadata.home()).equals(commands.home());
    if (rehomed) {
      metadata = copy.write(metadata.withHome(commands.home()));
    }
    if (workspace.setup() != null && !metadata.setUp()) {
      setUp(workspace.setup(), Path.of(metadata.directory()), events);
      copy.write(metadata.afterSetUp());
    }
    workspaces.checkpointWriters.beginTurn(copy, metadata, commands);
    Path home = Path.of(metadata.home());
    // Outside a sandbox, every home links to the same conversations.
    boolean restored = Files.exists(copy.restoredFile());
    if (restored) {
      // An agent that rests now finds out at its next turn.
      conversation.others().stream()
          .filter(other -> other.isMissingIn(home))
          .forEach(other -> Disk.writeAtomically(leftBehindFile(other), new byte[0], false));
    }
    boolean forgotten =
        (restored
                || (rehomed && commands.isConfined())
                || Files.exists(leftBehindFile(conversation)))
            && conversation.isMissingIn(home);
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
    noteMissingMemory(ready.metadata(), conversation);
    return ready.directory();
  }

  /** A checkpoint ends the state of "just restored", also if no agent has found out by then. */
  private void noteMissingMemory(LocalCopy.Metadata metadata, ConversationFiles conversation) {
    if (Files.exists(copy.restoredFile())) {
      Stream.concat(Stream.of(conversation), conversation.others().stream())
          .filter(each -> each.isMissingIn(Path.of(metadata.home())))
          .forEach(each -> Disk.writeAtomically(leftBehindFile(each), new byte[0], false));
    }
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
    return files.stream().map(editor(copy.metadata().orElseThrow())::attach).toList();
  }

  /** Comes after {@link #prepare}, and before each prompt reaches the agent. */
  public void beginTurn(Consumer<Payload> events) {
    local()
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
    return prepared(copy.metadata().orElseThrow());
  }

  private PreparedCopy prepared(LocalCopy.Metadata metadata) {
    return new PreparedCopy(copy, metadata, commands, blobs.store());
  }

  /** Empty if the workspace was never made. {@code events} hears of what could not be saved. */
  public Optional<CheckpointSaved> save(
      CheckpointId id, ConversationFiles conversation, Consumer<Payload> events) {
    commands.begin("saving a checkpoint");
    // The owner may have stored a key during the turn, whose agent still runs in the former home.
    Optional<LocalCopy.Metadata> local =
        local().map(metadata -> outOfFormerHome(metadata, conversation, FormerHome::copy));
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
    LocalCopy.Metadata metadata = upToDate(RestorePoint.of(request.site()), true, unheard -> {});
    if (!metadata.isBehind(request.before())) {
      throw rewindOvertaken();
    }
    noteMissingMemory(metadata, conversations);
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
    return answer(
        question, upToDate(RestorePoint.of(question.site()), mayReplace, unheard -> {}), activity);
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

  /** For a read, which may run beside a turn. */
  Object answer(WorkerRequest.WorkspaceRequest question, LocalCopy.Metadata metadata) {
    return answer(question, metadata, () -> AgentActivity.WORKING);
  }

  private Object answer(
      WorkerRequest.WorkspaceRequest question,
      LocalCopy.Metadata metadata,
      Supplier<AgentActivity> activity) {
    if (question instanceof WorkerRequest.Refresh) {
      return true;
    }
    commands.begin("reading the workspace");
    if (question instanceof WorkerRequest.CheckEditable editable) {
      return Files.exists(editor(metadata).check(editable.path()), NOFOLLOW_LINKS);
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
      return new WorkPacker(prepared(metadata), blobs).pack(pull);
    }
    BranchRequests branches =
        new BranchRequests(
            prepared(metadata), workspaces, activity, () -> !hasUnsavedWork(metadata));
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
          ? diffs.changes(compare.scope(), Rebaser.conflictsIn(prepared(metadata)).orElse(null))
          : diffs.patch(compare.scope());
    }
    if (question instanceof WorkerRequest.Content content) {
      return diffs.content(content.scope(), content.side());
    }
    return diffs.patch(DiffScope.ALL);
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
    local()
        .ifPresent(
            metadata -> workspaces.readers.without(copy.session, () -> worktree.unlink(metadata)));
    return true;
  }

  /** Deletes the copy if the checkpoint holds all of it, and the blob store has that. */
  public void discardIfSavedAs(CheckpointId accepted) {
    local()
        .filter(
            metadata ->
                metadata.saved() != null
                    && metadata.saved().id().equals(accepted)
                    && metadata.isOurs()
                    && !hasUnsavedWork(metadata)
                    && workspaces.checkpointWriters.isStored(copy.session, accepted))
        .ifPresent(this::remove);
  }

  /** Deletes the copy and the agent's conversation files, but never a user's directory. */
  public void erase() {
    copy.metadata()
        .ifPresent(
            metadata -> {
              deleteConversation(metadata);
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
        Rebaser.concludeIfResolved(prepared(metadata).uncancellable());
      }
    } catch (DroverException e) {
      events.accept(Notice.warning("The rebase could not be concluded. " + e.getMessage()));
    }
  }

  /** Brings the conversation along from a shared home that the session has had to leave. */
  private LocalCopy.Metadata outOfFormerHome(
      LocalCopy.Metadata metadata,
      ConversationFiles conversation,
      BiFunction<FormerHome, ConversationFiles, List<String>> bring) {
    FormerHome former = FormerHome.of(commands).orElse(null);
    if (former == null) {
      return metadata;
    }
    List<String> files = bring.apply(former, conversation);
    if (!former.isHomeOf(metadata)) {
      return metadata;
    }
    if (conversation.isMissingIn(commands.home())) {
      Disk.writeAtomically(leftBehindFile(conversation), new byte[0], false);
    }
    return copy.write(metadata.inNewHome(commands.home()).remembering(files));
  }

  private Path leftBehindFile(ConversationFiles conversation) {
    return copy.cache().resolve("left-behind-" + Ids.digest(String.valueOf(conversation.id())));
  }

  private Optional<LocalCopy.Metadata> local() {
    return copy.metadata()
        .map(
            metadata ->
                worktree.isSettled(metadata)
                    ? metadata
                    : workspaces.readers.without(copy.session, () -> worktree.settle(metadata)));
  }

  LocalCopy.Metadata upToDate(RestorePoint restorePoint, Consumer<Payload> events) {
    return upToDate(restorePoint, false, events);
  }

  /**
   * @param mayReplace no agent is in the copy, so it is restored if it lacks another worker's merge
   */
  private LocalCopy.Metadata upToDate(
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

  /** Whether deleting the copy could lose work. */
  private boolean hasUnsavedWork(LocalCopy.Metadata metadata) {
    return workspaces.checkpointWriters.hasUnsavedWork(copy, metadata, commands)
        && !new SavedMerge(prepared(metadata)).holdsAllChanges();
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
        deleteConversation(local);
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
    deleteConversation(stale);
    Disk.delete(copy.metadataFile());
  }

  private void deleteConversation(LocalCopy.Metadata metadata) {
    FormerHome.of(commands).ifPresent(former -> former.delete(metadata.memory()));
    metadata.memory().stream()
        .map(path -> Path.of(metadata.home(), path))
        .filter(commands::mayTouch)
        .forEach(Disk::delete);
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

  private void setUp(String command, Path directory, Consumer<Payload> events) {
    commands.begin("running the set-up command");
    String call = "c_" + Ids.random();
    events.accept(new ToolStarted(call, "Set-up", "execute", command, null, null));
    boolean succeeded = false;
    try {
      CommandRunner.Result result = commands.runLimited(command, directory);
      if (!result.tail().isEmpty()) {
        events.accept(new ToolOutput(call, result.tail()));
      }
      succeeded = result.exit().succeeded();
      if (!succeeded) {
        throw ErrorCode.SETUP_FAILED.exception(
            "The set-up command %s. The next prompt tries it again. Its last line: %s"
                .formatted(
                    result.exit().describe(),
                    Text.oneLine(
                        result.tail().strip().lines().reduce("none", (earlier, later) -> later),
                        300)));
      }
    } finally {
      events.accept(new ToolCompleted(call, succeeded ? "succeeded" : "failed"));
    }
  }

  private FileEditor editor(LocalCopy.Metadata metadata) {
    return new FileEditor(Path.of(metadata.directory()), blobs, commands);
  }
}
