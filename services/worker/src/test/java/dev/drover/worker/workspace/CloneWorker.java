package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** A worker's disk with any number of clones. Those in one directory share a blob store. */
final class CloneWorker implements AutoCloseable {
  /** One session's files on the worker. */
  record Clone(LocalCopy copy) {
    Path work() {
      return copy.work();
    }

    Base base() {
      return copy.metadata().orElseThrow().origin();
    }
  }

  final Path cache;
  final Blobs blobs;
  final Workspaces workspaces;
  final Map<String, String> environment = new HashMap<>();
  private final Path sessions;
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());

  /** Its sessions may use what is under {@code code}. */
  CloneWorker(Path directory, String name) {
    sessions = directory.resolve(name).resolve("sessions");
    cache = directory.resolve(name).resolve("clones");
    blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    environment.put("PATH", System.getenv("PATH"));
    environment.put("HOME", Disk.privateDirectory(directory.resolve(name + " home")).toString());
    environment.put("GIT_CONFIG_NOSYSTEM", "1");
    WorkspaceSettings settings =
        new WorkspaceSettings(
            List.of(Disk.privateDirectory(directory.resolve("code"))),
            Map.of(),
            Duration.ofMinutes(1),
            64 << 20);
    workspaces = new Workspaces(name, settings, directory.resolve(name), blobs, engine, () -> true);
  }

  Clone start(Workspace workspace) {
    return open(SessionId.random(), workspace, null);
  }

  Clone open(SessionId session, Workspace workspace, CheckpointId checkpoint) {
    RestorePoint point = new RestorePoint(workspace, checkpoint, List.of());
    run(session, requests -> requests.prepare(point, ConversationFiles.NONE, event -> {}));
    return new Clone(new LocalCopy(sessions, session));
  }

  CheckpointId save(Clone clone) {
    return save(clone, new CheckpointId(1, 1));
  }

  CheckpointId save(Clone clone, CheckpointId id) {
    run(clone.copy().session, requests -> requests.save(id, ConversationFiles.NONE, event -> {}));
    return id;
  }

  void discardIfSavedAs(Clone clone, CheckpointId id) {
    run(
        clone.copy().session,
        requests -> {
          requests.discardIfSavedAs(id);
          return null;
        });
  }

  /** The first step of a restore of another worker's session. */
  LocalCopy supplyObjects(Clone original) {
    LocalCopy copy = new LocalCopy(sessions, original.copy().session);
    Workspace workspace = original.copy().metadata().orElseThrow().workspace();
    Disk.emptyDirectory(copy.work());
    new WorkspaceFactory(copy, workspace, commands(), workspaces)
        .source()
        .supplyObjects(original.base());
    return copy;
  }

  /** Runs a script that must succeed, and returns its output. */
  String sh(Path directory, String script) {
    String prelude =
        """
        git() { command git -c user.name=T -c user.email=t@example.com -c protocol.file.allow=always "$@"; }
        commit() { echo "$1" >"$1"; git add -A; git commit -qm "$1"; }
        """;
    CommandRunner.Result result =
        commands().run(List.of("sh", "-ec", prelude + script), directory, environment, true);
    assertThat(result.exit().succeeded()).as(result.tail()).isTrue();
    return result.out().strip();
  }

  private <T> T run(SessionId session, Function<WorkspaceRequests, T> work) {
    try {
      return workspaces.submit(session, commands(), work).join();
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }

  private CommandRunner commands() {
    return workspaces.newCommandRunner(
        () -> new CommandEnvironment(environment, Secrets.NONE, null));
  }

  @Override
  public void close() {
    workspaces.close();
    engine.close();
  }
}
