package dev.drover.worker.session;

import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.model.SessionId;
import dev.drover.model.event.Settings;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.limits.Breach;
import dev.drover.worker.limits.SessionFiles;
import dev.drover.worker.limits.SessionGuard;
import dev.drover.worker.provision.AgentProvider;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queues jobs on one session's workspace, each in the sandbox of its agent. Thread-safe. */
final class SessionWorkspace {
  private final SessionId session;
  private final @Nullable SessionOwner owner;
  private final Settings settings;
  private final Workspaces workspaces;
  private final AgentProvider agents;
  private final SessionGuard guard;
  private final SharedNetwork network = new SharedNetwork();

  SessionWorkspace(
      SessionId session,
      @Nullable SessionOwner owner,
      Settings settings,
      Workspaces workspaces,
      AgentProvider agents,
      SessionGuard.Factory guards,
      Consumer<Breach> onBreach) {
    this.session = session;
    this.owner = owner;
    this.settings = settings;
    this.workspaces = workspaces;
    this.agents = agents;
    this.guard = guards.open(session, this::files, onBreach);
  }

  /** Holds the agent and the set-up command to the worker's limits. */
  SessionGuard guard() {
    return guard;
  }

  /** Of the agent and of users' commands, if their sandbox has a network of its own. */
  SharedNetwork network() {
    return network;
  }

  boolean isMerging() {
    return workspaces.isMerging(session);
  }

  boolean hasLimits() {
    return guard != SessionGuard.NONE;
  }

  /** Runs the job after the session's earlier ones, on a thread that may block. */
  <T> CompletableFuture<T> submit(Function<WorkspaceRequests, T> job) {
    return submit(Secrets.NONE, new CompletableFuture<>(), job);
  }

  /**
   * The same, for a job that must also redact {@code earlier}, the secrets that the agent has had.
   * The job's commands are ended if {@code cancelled} completes.
   */
  <T> CompletableFuture<T> submit(
      Secrets earlier, CompletableFuture<Void> cancelled, Function<WorkspaceRequests, T> job) {
    CommandRunner commands = commands(earlier);
    cancelled.thenRun(commands::cancel);
    return workspaces.submit(session, commands, job);
  }

  /** Runs commands in the sandbox, beside the session's jobs. */
  CommandRunner commands(Secrets earlier) {
    CommandRunner commands =
        workspaces.newCommandRunner(
            () -> agents.commandEnvironmentOf(session, owner, settings, earlier));
    commands.shareNetwork(network);
    commands.limitWith(
        launch -> {
          guard.begin();
          return guard.restrain(launch);
        });
    return commands;
  }

  /** For calls that block, but need not wait for the session's jobs. */
  Executor threads() {
    return workspaces.threads();
  }

  /** Blocks. */
  private SessionFiles files() {
    Path home = workspaces.sandboxOf(session);
    List<Path> places = workspaces.placesOf(session, settings.workspace());
    Predicate<Path> isOwn = place -> Objects.equals(place.getParent(), home.getParent());
    return new SessionFiles(
        Stream.concat(places.stream().filter(isOwn), Stream.of(home)).toList(),
        places.stream().filter(isOwn.negate()).findFirst().orElse(null),
        workspaces.cacheOf(session).resolve("growth.json"));
  }
}
