package dev.drover.worker.workspace;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.worker.workspace.Scenario.Then;
import dev.drover.worker.workspace.Scenario.Turn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Plays one scenario on real workers' disks, up to the first turn after which something is wrong.
 */
final class RoundTrip implements AutoCloseable {
  private static final Pattern LOOSE_OBJECT =
      Pattern.compile("/objects/\\p{XDigit}{2}(/\\p{XDigit}{38})?\\z");

  private final Path directory;
  private final Path code;
  private final Scenario scenario;
  private final Workspace workspace;
  private final WorkspaceState.Repository users;
  private final Consumer<WorkspaceState> onRestore;
  private final List<WorkerDisk> workers = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();

  /** Directories that nothing may write to any more, with what they hold. */
  private final Map<Path, Map<String, String>> leftBehind = new HashMap<>();

  /**
   * @param directory has steps.sh's repositories in {@code code}, and nothing else
   * @param users the state of the repository {@code project}
   * @param onRestore hears of each original that is compared with its copy
   */
  RoundTrip(
      Path directory,
      Scenario scenario,
      WorkspaceState.Repository users,
      Consumer<WorkspaceState> onRestore) {
    this.directory = directory;
    this.code = directory.resolve("code");
    this.scenario = scenario;
    this.workspace = scenario.start().workspace(code);
    this.users = users;
    this.onRestore = onRestore;
  }

  /** Runs lines that call steps.sh's functions. */
  static void run(WorkerDisk disk, Path code, Path directory, List<String> lines) {
    disk.sh(
        directory,
        "CODE='%s' exec bash -c '. \"$0\"; %s' '%s'"
            .formatted(code, String.join("\n", lines), Scenario.script("steps.sh")));
  }

  /** Returns what went wrong. Each line begins with the kind of fault. */
  List<String> play() throws IOException {
    try {
      addWorker().prepare(workspace, null);
      int number = 0;
      for (Turn turn : scenario.turns()) {
        worker()
            .at(
                requests -> {
                  requests.beginTurn(worker().events::add);
                  return null;
                });
        run(worker(), code, worker().work, turn.steps());
        CheckpointId saved = save(workers.size() + "-" + ++number);
        switch (turn.then()) {
          case STAY -> {}
          case RESTART -> {
            workers.remove(workers.size() - 1).close();
            addWorker().prepare(workspace, saved.toString());
          }
          case MOVE, LOSE_THE_WORKER -> restore(saved, turn.then());
        }
        if (!faults.isEmpty()) {
          return faults;
        }
      }
      run(worker(), code, worker().work, List.of("work_everywhere"));
      leftBehind.forEach((place, held) -> expectUntouched(place, held, "work in the copy"));
    } catch (DroverException e) {
      faults.add("refusal: " + e.getMessage());
    }
    return faults;
  }

  @Override
  public void close() {
    workers.forEach(WorkerDisk::close);
  }

  private CheckpointId save(String id) {
    Map<String, String> work = contentsOf(worker().work);
    Map<String, String> repositories = contentsOf(code);
    CheckpointId saved = worker().save(id).id();
    // A submodule that is moved by hand names a git directory that is nowhere. If git could open
    // the repository that such a notice is about, the comparison will miss it in the copy.
    worker().events.stream()
        .filter(event -> !event.toString().contains("outside the workspace"))
        .forEach(event -> faults.add("notice: " + event));
    expectUntouched(worker().work, work, "the checkpoint");
    expectUntouched(code, repositories, "the checkpoint");
    new Checkpoints(worker().blobs.store(), WorkerDisk.SESSION).collectGarbage(saved);
    return saved;
  }

  private void restore(CheckpointId checkpoint, Then then) throws IOException {
    WorkerDisk old = worker();
    WorkspaceState original = WorkspaceState.of(old, old.work);
    onRestore.accept(original);
    leftBehind.put(old.work, contentsOf(old.work));
    List<Path> others = workers.stream().map(this::directoryOf).toList();
    List<Path> gone = new ArrayList<>();
    if (then == Then.LOSE_THE_WORKER) {
      gone.addAll(others);
      gone.addAll(List.of(code.resolve("library"), code.resolve("empty")));
      if (workspace.kind() != Workspace.Kind.WORKTREE) {
        gone.add(code.resolve("project"));
      }
    }
    for (Path place : gone) {
      Files.move(place, hidden(place));
    }
    if (then == Then.LOSE_THE_WORKER && workspace.kind() == Workspace.Kind.WORKTREE) {
      run(old, code, code.resolve("project"), List.of("forget_the_session"));
    }

    addWorker().prepare(workspace, checkpoint.toString());
    WorkspaceState copy = WorkspaceState.of(worker(), worker().work);
    faults.addAll(original.differencesOf(copy, users, !worker().events.isEmpty()));
    faults.addAll(copy.pointersTo(others));

    // They come back, so that a pointer to them would do harm that shows.
    for (Path place : gone) {
      Files.move(hidden(place), place);
    }
    leftBehind.put(code, contentsOf(code));
  }

  private void expectUntouched(Path place, Map<String, String> before, String cause) {
    Map<String, String> after = contentsOf(place);
    Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .filter(path -> !Objects.equals(before.get(path), after.get(path)))
        .filter(path -> before.containsKey(path) || !mayComeOfReading(path))
        .forEach(path -> faults.add("touched: %s changed %s/%s".formatted(cause, place, path)));
  }

  /** Git writes trees, to which nothing refers, as it reads a sparse index. */
  private boolean mayComeOfReading(String path) {
    return scenario.takes("sparse_checkout") && LOOSE_OBJECT.matcher(path).find();
  }

  /** With the times of files, but for git's own: it renews some of those as it reads them. */
  private static Map<String, String> contentsOf(Path place) {
    Map<String, String> contents = new TreeMap<>();
    DirectoryListing.read(place)
        .forEach(
            (path, entry) ->
                contents.put(
                    path,
                    entry.content()
                        + (WorkspaceState.isInGitDirectory(path) ? "" : entry.modified())));
    return contents;
  }

  private WorkerDisk addWorker() {
    workers.add(new WorkerDisk(directory, "worker" + workers.size(), 64 << 20));
    return worker();
  }

  private WorkerDisk worker() {
    return workers.get(workers.size() - 1);
  }

  private Path directoryOf(WorkerDisk worker) {
    return directory.resolve(directory.relativize(worker.work).getName(0));
  }

  private static Path hidden(Path place) {
    return place.resolveSibling(place.getFileName() + " gone");
  }
}
