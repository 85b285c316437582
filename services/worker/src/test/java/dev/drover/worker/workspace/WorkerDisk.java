package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** A worker's disk and home, with real git, around one session. */
final class WorkerDisk implements AutoCloseable {
  static final SessionId SESSION = new SessionId("s_1");

  final Path home;
  final Path work;
  final Blobs blobs;
  final List<Payload> events = new ArrayList<>();
  final Map<String, String> variables = new HashMap<>();
  Secrets secrets = Secrets.NONE;
  boolean allReadFormat2 = true;
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  final Workspaces workspaces;

  /** Sites in the same directory share a blob store, and may use what is under {@code code}. */
  WorkerDisk(Path directory, String name, int checkpointBytes) {
    home = Disk.privateDirectory(directory.resolve(name + " home"));
    work = directory.resolve(name).resolve("sessions/s_1/work");
    variables.putAll(
        Map.of("PATH", System.getenv("PATH"), "HOME", home.toString(), "GIT_CONFIG_NOSYSTEM", "1"));
    blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    workspaces =
        new Workspaces(
            name,
            new WorkspaceSettings(
                List.of(Disk.privateDirectory(directory.resolve("code"))),
                Map.of(),
                Duration.ofMinutes(1),
                checkpointBytes),
            directory.resolve(name),
            blobs,
            engine,
            () -> allReadFormat2);
  }

  CommandEnvironment environment() {
    return new CommandEnvironment(Map.copyOf(variables), secrets, null);
  }

  CommandRunner commands() {
    return new CommandRunner(engine, this::environment, Duration.ofMinutes(1));
  }

  <T> T at(Function<WorkspaceRequests, T> work) {
    return at(commands(), work);
  }

  <T> T at(CommandRunner commands, Function<WorkspaceRequests, T> work) {
    try {
      return workspaces.submit(SESSION, commands, work).join();
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }

  Path prepare(Workspace workspace, String checkpoint) {
    return at(requests ->
            requests.prepare(
                new RestorePoint(
                    workspace,
                    checkpoint == null ? null : CheckpointId.parse(checkpoint),
                    List.of()),
                ConversationFiles.NONE,
                events::add))
        .directory();
  }

  CheckpointSaved save(String id) {
    return at(requests ->
            requests.save(CheckpointId.parse(id), ConversationFiles.NONE, events::add))
        .orElseThrow();
  }

  <T> T ask(
      Workspace workspace,
      Function<WorkerRequest.WorkspaceSource, WorkerRequest.WorkspaceRequest> question,
      Class<T> type) {
    return type.cast(at(requests -> requests.answer(question.apply(siteOf(workspace, null)))));
  }

  static WorkerRequest.WorkspaceSource siteOf(Workspace workspace, String checkpoint) {
    Settings settings =
        new Settings(
            "bot",
            true,
            workspace,
            "ask",
            null,
            null,
            "The title",
            Map.of(),
            Map.of(),
            null,
            null,
            null,
            null,
            null);
    return new WorkerRequest.WorkspaceSource(
        SESSION, settings, checkpoint == null ? null : CheckpointId.parse(checkpoint));
  }

  /** Runs a script that must succeed, and returns its output. */
  String sh(Path directory, String script) {
    CommandRunner commands = commands();
    CommandRunner.Result result =
        commands.run(
            List.of(
                "sh",
                "-ec",
                "git() { command git -c user.name=T -c user.email=t@example.com \"$@\"; }\n"
                    + script),
            directory,
            commands.environment(),
            true);
    assertThat(result.exit().succeeded()).as(result.tail()).isTrue();
    return result.out();
  }

  /** Every path with its mode, and its content or target. */
  String fingerprint(Path directory) {
    return sh(
        directory,
        "find . -path ./.git -prune -o -printf '%p %M %l\\n' -type f -exec cksum {} + | sort");
  }

  /** A repository with one commit on main. */
  Path repository(Path directory) {
    Path repository = Disk.privateDirectory(directory.resolve("code/my repo"));
    sh(
        repository,
        """
        git init -qb main; mkdir dir; echo one >a.txt; echo gone >b.txt; echo in >dir/c.txt; echo 'echo' >run.sh
        echo ignored >.gitignore; git add .; git commit -qm first""");
    return repository;
  }

  @Override
  public void close() {
    workspaces.close();
    engine.close();
  }
}
