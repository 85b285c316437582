package dev.drover.launcher.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SandboxOptions;
import dev.drover.agent.sandbox.Sandboxes;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.network.HostPattern;
import dev.drover.worker.egress.EgressProxy;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.AgentActivity;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.FetchProxy;
import dev.drover.worker.workspace.git.GitIdentity;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A worker's workspaces with real git, bubblewrap and egress proxy, and no broker. */
public final class GitWorker implements AutoCloseable {
  /** How a session's commands run. No sandbox has any network. */
  public enum Mode {
    HOST,
    /** With nothing protected in a user's directory. */
    UNGUARDED,
    SANDBOX,
    /** Also with the egress rules for what a repository names. */
    EGRESS
  }

  private static final String PRELUDE =
      """
      git() { command git -c user.name=T -c user.email=t@example.com -c protocol.file.allow=always "$@"; }
      commit() { echo "$1" >"$1"; git add -A; git commit -qm "$1"; }
      """;

  public final Path code;
  public final Path home;
  final Path data;
  public final Blobs blobs;
  final Workspaces workspaces;
  public final Map<String, String> environment = new HashMap<>();
  public Secrets secrets = Secrets.NONE;
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final Sandbox sandbox;
  private EgressProxy proxy;

  public GitWorker(Path directory, Map<String, WorkspaceSettings.Credential> credentials) {
    code = Disk.privateDirectory(directory.resolve("code"));
    home = Disk.privateDirectory(directory.resolve("home"));
    data = code.resolve("drover data");
    environment.putAll(
        Map.of("PATH", System.getenv("PATH"), "HOME", home.toString(), "GIT_CONFIG_NOSYSTEM", "1"));
    blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    workspaces =
        new Workspaces(
            "first",
            new WorkspaceSettings(List.of(code), credentials, Duration.ofMinutes(1), 64 << 20),
            data,
            blobs,
            engine,
            () -> true);
    SandboxOptions offline = new SandboxOptions(false, List.of(), null, null, List.of());
    sandbox = Sandboxes.of(Sandbox.Kind.BUBBLEWRAP, offline, engine, "test", environment);
  }

  /** Gives the worker {@code sandbox.egress}, with these servers as its list. */
  void allow(String... urls) {
    closeProxy();
    List<HostPattern> hosts =
        Stream.of(urls).map(url -> HostPattern.of(URI.create(url).getAuthority())).toList();
    proxy = EgressProxy.start(EgressSettings.allowing(hosts), data.resolve("egress"));
  }

  /** Runs a script that must succeed, as the user, in a directory under {@code code}. */
  public String user(String directory, String script) {
    return run(
        workspaces.newCommandRunner(this::onHost),
        Disk.privateDirectory(code.resolve(directory)),
        script);
  }

  public Session start(Mode mode, Workspace workspace) {
    return start(mode, workspace, () -> GitIdentity.NONE);
  }

  /** {@code identity} is asked for each job, as a worker does. */
  Session start(Mode mode, Workspace workspace, Supplier<GitIdentity> identity) {
    return new Session(mode, workspace, identity);
  }

  CommandEnvironment onHost() {
    return new CommandEnvironment(Map.copyOf(environment), secrets, null);
  }

  /** One session, with its workspace made. */
  public final class Session {
    public final SessionId id = SessionId.random();
    public final Path work;
    private final Mode mode;
    private final Workspace workspace;

    private final Supplier<GitIdentity> identity;

    private Session(Mode mode, Workspace workspace, Supplier<GitIdentity> identity) {
      this.identity = identity;
      this.mode = mode;
      this.workspace = workspace;
      RestorePoint point = new RestorePoint(workspace, null, List.of());
      work =
          job(requests -> requests.prepare(point, ConversationFiles.NONE, event -> {})).directory();
    }

    /** Runs a script that must succeed, as the agent. */
    public String sh(String script) {
      return run(workspaces.newCommandRunner(this::commandEnvironment), work, script);
    }

    /** Those of the commands that succeed, each run by itself. */
    List<String> succeeding(List<String> commands) {
      String script =
          IntStream.range(0, commands.size())
              .mapToObj(
                  i -> "if (%s) >/dev/null 2>&1; then echo %d; fi".formatted(commands.get(i), i))
              .collect(Collectors.joining("\n"));
      return sh(script).lines().map(index -> commands.get(Integer.parseInt(index))).toList();
    }

    /** Publishes to the branch "fix", and returns the push's error. Null if it was pushed. */
    String push() {
      WorkerRequest.Publish request =
          new WorkerRequest.Publish(site(), new Publication("fix", "work", true), true, null);
      WorkspacePublished result = (WorkspacePublished) job(requests -> requests.answer(request));
      return result.pushed() ? null : result.pushError().message();
    }

    /** Merges origin's branch "fix", and then the base, if one is given. */
    MergeResult merge(String base) {
      return (MergeResult)
          job(requests -> requests.answer(new WorkerRequest.Merge(site(), "fix", base)));
    }

    RebaseResult rebase(String onto) {
      return (RebaseResult)
          job(requests -> requests.answer(new WorkerRequest.Rebase(site(), onto, false)));
    }

    /** As a read, beside the session's jobs. */
    public SessionWork pull(List<String> have) {
      return (SessionWork)
          workspaces
              .answer(
                  new WorkerRequest.Pull(site(), have, null),
                  this::commandEnvironment,
                  () -> AgentActivity.ABSENT)
              .result()
              .join();
    }

    private WorkerRequest.WorkspaceSource site() {
      return new WorkerRequest.WorkspaceSource(
          id, Json.with(Settings.of("bot", true), "workspace", workspace), null);
    }

    void stop() {
      job(WorkspaceRequests::unlinkWorktree);
    }

    CommandEnvironment commandEnvironment() {
      if (mode == Mode.HOST) {
        return onHost().as(identity.get());
      }
      Path own = Disk.privateDirectory(workspaces.sandboxOf(id).resolve("home"));
      List<Path> writable = new ArrayList<>(workspaces.placesOf(id, workspace));
      writable.addAll(List.of(own, workspaces.scratchOf(id)));
      Confinement confinement =
          new Confinement(
              sandbox,
              new Enclosure(writable, List.of(), List.of(data, home)),
              Map.copyOf(environment),
              mode == Mode.EGRESS ? new FetchProxy(proxy, id, List.of()) : null);
      return new CommandEnvironment(
              Map.of("PATH", System.getenv("PATH"), "HOME", own.toString()),
              Secrets.NONE,
              mode == Mode.UNGUARDED ? confinement : workspaces.guarded(id, workspace, confinement))
          .as(identity.get());
    }

    private <T> T job(Function<WorkspaceRequests, T> job) {
      try {
        return workspaces
            .submit(id, workspaces.newCommandRunner(this::commandEnvironment), job)
            .join();
      } catch (CompletionException e) {
        throw (RuntimeException) e.getCause();
      }
    }
  }

  private static String run(CommandRunner commands, Path directory, String script) {
    CommandRunner.Result result =
        commands.run(
            List.of("sh", "-ec", PRELUDE + script), directory, commands.environment(), true);
    assertThat(result.exit().succeeded()).as("%s%s", result.out(), result.tail()).isTrue();
    return result.out().strip();
  }

  private void closeProxy() {
    if (proxy != null) {
      proxy.close();
    }
  }

  @Override
  public void close() {
    closeProxy();
    workspaces.close();
    engine.close();
  }
}
