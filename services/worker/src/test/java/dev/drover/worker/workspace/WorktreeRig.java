package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SandboxOptions;
import dev.drover.agent.sandbox.Sandboxes;
import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandEnvironment;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A user's repository, and copies of a worktree session of it on as many workers as are named. */
final class WorktreeRig implements AutoCloseable {
  /** Every file of a git directory, with its content. */
  static final String CHECKSUMS = "find .git -type f -exec cksum {} + | sort -k3";

  final Path directory;
  Path repository;
  Workspace workspace;
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final List<WorkerDisk> disks = new ArrayList<>();
  private final WorkerDisk user;
  private int checkpoints;

  WorktreeRig(Path directory) {
    this.directory = directory;
    user = disk("user");
    repository = user.repository(directory);
    workspace = Workspace.worktree(repository.toString());
  }

  /** Runs a script in the user's repository. */
  String user(String script) {
    return user.sh(repository, script);
  }

  /** Makes another directory under {@code code} the user's repository. */
  void use(String path) {
    repository = directory.resolve("code").resolve(path);
    workspace = Workspace.worktree(repository.toString());
  }

  List<String> listedWorktrees() {
    return user("git worktree list --porcelain | sed -n 's/^worktree //p'")
        .lines()
        .skip(1)
        .toList();
  }

  Copy copyOn(String worker) {
    return new Copy(disk(worker));
  }

  private WorkerDisk disk(String name) {
    WorkerDisk disk = new WorkerDisk(directory, name, 64 << 20);
    disks.add(disk);
    return disk;
  }

  /** The session on one worker. */
  final class Copy {
    final WorkerDisk disk;
    final Path work;
    final Path root;
    String checkpoint;
    private boolean isSandboxed;

    private Copy(WorkerDisk disk) {
      this.disk = disk;
      this.work = disk.work;
      this.root = work.getParent();
    }

    /** From now on, its commands run in the real bubblewrap. */
    Copy sandboxed() {
      isSandboxed = true;
      return this;
    }

    Copy started() {
      return restoredFrom(null);
    }

    Copy restoredFrom(String id) {
      RestorePoint point =
          new RestorePoint(workspace, id == null ? null : CheckpointId.parse(id), List.of());
      job(requests -> requests.prepare(point, ConversationFiles.NONE, disk.events::add));
      checkpoint = id;
      return this;
    }

    /** The session as another worker restores it from this copy's last checkpoint. */
    Copy movedTo(String worker) {
      return copyOn(worker).restoredFrom(checkpoint);
    }

    String turn(String script) {
      beginTurn();
      String output = sh(script);
      endTurn();
      return output;
    }

    void beginTurn() {
      job(requests -> requests.beginTurn(disk.events::add));
    }

    void endTurn() {
      CheckpointId id = new CheckpointId(1, ++checkpoints);
      checkpoint =
          disk.at(commands(), requests -> requests.save(id, ConversationFiles.NONE, event -> {}))
              .orElseThrow()
              .id()
              .toString();
    }

    void job(Consumer<WorkspaceRequests> job) {
      disk.at(
          commands(),
          requests -> {
            job.accept(requests);
            return true;
          });
    }

    String sh(String script) {
      CommandRunner commands = commands();
      String author = "git() { command git -c user.name=T -c user.email=t@example.com \"$@\"; }\n";
      CommandRunner.Result result =
          commands.run(List.of("sh", "-ec", author + script), work, commands.environment(), true);
      assertThat(result.exit().succeeded()).as("%s%s", result.out(), result.tail()).isTrue();
      return result.out();
    }

    private CommandRunner commands() {
      if (!isSandboxed) {
        return disk.commands();
      }
      Map<String, String> variables = disk.commands().environment();
      Sandbox sandbox =
          Sandboxes.of(Sandbox.Kind.BUBBLEWRAP, SandboxOptions.DEFAULT, engine, "test", variables);
      List<Path> writable = List.of(disk.home, work, Disk.privateDirectory(root.resolve("tmp")));
      Confinement confinement =
          new Confinement(
              sandbox,
              new Enclosure(writable, List.of(), List.of()),
              user.commands().environment(),
              null);
      return new CommandRunner(
          engine,
          () -> new CommandEnvironment(variables, Secrets.NONE, confinement),
          Duration.ofMinutes(1));
    }
  }

  @Override
  public void close() {
    disks.forEach(WorkerDisk::close);
    engine.close();
  }
}
