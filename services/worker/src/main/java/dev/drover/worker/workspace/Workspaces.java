package dev.drover.worker.workspace;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.CheckpointId;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.platform.bases.StoredBases;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.forge.AppTokens;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.WorkerReport;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.checkpoint.CheckpointWriters;
import dev.drover.worker.workspace.clone.CloneCache;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.LoginChooser;
import dev.drover.worker.workspace.git.ProtectedPaths;
import dev.drover.worker.workspace.git.Remotes;
import dev.drover.worker.workspace.guard.DirectoryGuard;
import dev.drover.worker.workspace.worktree.WorktreeUpkeep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sessions' directories on this worker's disk, with a queue of jobs for each. Thread-safe. No
 * caller waits for a job.
 */
public final class Workspaces implements AutoCloseable {
  final WorkspaceSettings settings;
  final AllowedDirectories roots;

  final Blobs blobs;
  final CheckpointWriters checkpointWriters;
  final StoredBases bases;
  final CloneCache cloneCache;
  private final ProcessEngine engine;
  private final String worker;
  private final Path workerDirectory;
  private final Path directory;
  private final AppTokens appTokens = new AppTokens(InstantSource.system());

  /**
   * A session has one job at a time, so the slots and the limits on requests bound these threads.
   */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("drover-workspace"));

  final JobQueues queues = new JobQueues(threads);
  final Readers readers = new Readers();

  /** The sessions whose files a merge may be changing. */
  final Set<SessionId> merging = ConcurrentHashMap.newKeySet();

  public Workspaces(
      String worker,
      WorkspaceSettings settings,
      Path workerDirectory,
      Blobs blobs,
      ProcessEngine engine,
      BooleanSupplier allReadFormat2) {
    this.checkpointWriters =
        new CheckpointWriters(blobs.store(), settings.checkpointBytes(), allReadFormat2);
    this.engine = engine;
    this.settings = settings;
    this.roots = new AllowedDirectories(worker, settings.roots());
    this.worker = worker;
    this.workerDirectory = workerDirectory;
    this.blobs = blobs;
    this.bases = new StoredBases(blobs.store());
    this.directory = workerDirectory.toAbsolutePath().normalize().resolve("sessions");
    this.cloneCache = new CloneCache(directory.resolveSibling("clones"), bases);
  }

  /** For one job. {@code environment} may block, and is asked on the job's thread. */
  public CommandRunner newCommandRunner(Supplier<CommandEnvironment> environment) {
    return new CommandRunner(engine, environment, settings.timeout());
  }

  /** Runs the work after the session's earlier jobs, on a thread that may block. */
  public <T> CompletableFuture<T> submit(
      SessionId session, CommandRunner commands, Function<WorkspaceRequests, T> work) {
    return queues.submit(
        session,
        commands,
        () -> work.apply(new WorkspaceRequests(copyOf(session), commands, this)));
  }

  /** A read runs beside the session's jobs, and any other request after them. */
  public RequestJob answer(
      WorkerRequest.WorkspaceRequest question,
      Supplier<CommandEnvironment> environment,
      Supplier<AgentActivity> activity) {
    return question.isRead()
        ? new ReadJob(this, question, environment).start()
        : queue(
            question.site().session(),
            environment,
            CompletableFuture.completedFuture(null),
            requests -> requests.answer(question, activity));
  }

  /** A request that joins the session's jobs once {@code due} completes. */
  public RequestJob queue(
      SessionId session,
      Supplier<CommandEnvironment> environment,
      CompletableFuture<?> due,
      Function<WorkspaceRequests, Object> work) {
    return new QueuedJob(this, session, newCommandRunner(environment), work).startAfter(due);
  }

  /** If so, a turn must wait for the session's jobs. */
  public boolean isMerging(SessionId session) {
    return merging.contains(session);
  }

  /** Blocks, but briefly. Throws if a new session plainly could not get this workspace. */
  public void check(Workspace workspace, Supplier<CommandEnvironment> environment) {
    CommandRunner commands =
        new CommandRunner(engine, environment, WorkerRequest.CheckWorkspace.PATIENCE);
    new WorkspaceCheck(roots, remotesOf(workspace, commands), commands).check(workspace);
  }

  /** Blocks. The commit at which a new clone or worktree would start, if its repository has one. */
  public @Nullable String startCommitOf(
      Workspace workspace, Supplier<CommandEnvironment> environment) {
    CommandRunner commands = newCommandRunner(environment);
    Remotes remotes = remotesOf(workspace, commands);
    WorkspaceCheck check = new WorkspaceCheck(roots, remotes, commands);
    if (workspace.kind() == Workspace.Kind.WORKTREE) {
      return check.startOfWorktree(workspace);
    }
    Path temporary = Disk.privateDirectory(reads().resolve(Ids.random()));
    try {
      return check.startOfClone(workspace, cloneCache, temporary);
    } finally {
      Disk.delete(temporary);
    }
  }

  /** Blocks. The remotes as the session that runs these commands may reach them. */
  Remotes remotesOf(Workspace workspace, CommandRunner commands) {
    return new Remotes(
        worker,
        workerDirectory,
        roots.of(commands),
        new LoginChooser(
            worker,
            commands.identity(),
            appTokens,
            settings.credentials(),
            workspace.credential()));
  }

  /** Blocks. Deletes what the reads of an earlier run have left. */
  public void clearReads() {
    Disk.delete(reads());
  }

  /** For other calls that block. */
  public Executor threads() {
    return threads;
  }

  /** Where the session's agent may keep files. They are part of its checkpoints. */
  public Path stateOf(SessionId session) {
    return copyOf(session).state();
  }

  public Path cacheOf(SessionId session) {
    return copyOf(session).cache();
  }

  /** For what the session's sandbox keeps. It goes when the copy does. */
  public Path sandboxOf(SessionId session) {
    return copyOf(session).sandbox();
  }

  /** Blocks. Those that exist, of all sessions. */
  public List<Path> sandboxes() {
    return copies().map(LocalCopy::sandbox).filter(Files::isDirectory).toList();
  }

  /** Blocks. What an agent in a sandbox may write to. Only a directory session gets a user's. */
  public List<Path> placesOf(SessionId session, Workspace workspace) {
    LocalCopy copy = copyOf(session);
    Stream<Path> users = usersDirectoryOf(workspace).stream();
    return Stream.concat(Stream.of(copy.work(), Disk.privateDirectory(copy.state())), users)
        .toList();
  }

  /**
   * Also keeps the sandbox from the hooks and settings of the repositories in a user's directory.
   */
  public Confinement guarded(SessionId session, Workspace workspace, Confinement confinement) {
    if (workspace.kind() != Workspace.Kind.DIRECTORY) {
      return confinement;
    }
    CommandEnvironment outside = new CommandEnvironment(confinement.outside(), Secrets.NONE, null);
    return confinement.protecting(
        () ->
            usersDirectoryOf(workspace)
                .map(
                    shared ->
                        DirectoryGuard.protect(
                            copyOf(session),
                            shared,
                            confinement.enclosure().hidden(),
                            newCommandRunner(() -> outside)))
                .orElse(ProtectedPaths.NONE));
  }

  private Optional<Path> usersDirectoryOf(Workspace workspace) {
    return Optional.ofNullable(workspace.path())
        .filter(path -> workspace.kind() == Workspace.Kind.DIRECTORY && roots.has(path))
        .map(roots::resolve)
        // A link may have been turned there since the workspace was checked.
        .filter(shared -> !shared.startsWith(Confinement.real(workerDirectory)));
  }

  /** Where a job keeps files for a moment. */
  public Path scratchOf(SessionId session) {
    return copyOf(session).temporary();
  }

  /** Blocks. Whether sessions may work in the directory. */
  public boolean has(String path) {
    return roots.has(path);
  }

  /** Blocks. Every copy, with its checkpoint if it has been unused since that time. */
  public List<WorkerReport.StoredWorkspace> leftovers(Instant unusedSince) {
    return copies()
        .map(
            copy ->
                new WorkerReport.StoredWorkspace(
                    copy.session,
                    expiredCheckpointOf(copy, unusedSince).orElse(null),
                    WorktreeUpkeep.mayBeLinked(copy) || DirectoryGuard.hasPlaceholders(copy)))
        .toList();
  }

  /** Blocks. Drops from the cache of clones what no session has used since that time. */
  public void expireClones(Instant unusedSince) {
    cloneCache.expire(unusedSince);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private static Optional<CheckpointId> expiredCheckpointOf(LocalCopy copy, Instant unusedSince) {
    try {
      return Instant.ofEpochMilli(copy.metadataFile().toFile().lastModified()).isBefore(unusedSince)
          ? copy.metadata()
              .filter(LocalCopy.Metadata::isOurs)
              .map(LocalCopy.Metadata::saved)
              .map(Manifest::id)
          : Optional.empty();
    } catch (DroverException damaged) {
      return Optional.empty();
    }
  }

  private Stream<LocalCopy> copies() {
    return Disk.children(directory).stream()
        .map(path -> String.valueOf(path.getFileName()))
        .filter(Ids::isWellFormed)
        .map(name -> copyOf(new SessionId(name)));
  }

  LocalCopy copyToRead(SessionId session) {
    return new LocalCopy(directory, session, reads().resolve(Ids.random()));
  }

  private Path reads() {
    return directory.resolveSibling("reads");
  }

  private LocalCopy copyOf(SessionId session) {
    return new LocalCopy(directory, session);
  }
}
