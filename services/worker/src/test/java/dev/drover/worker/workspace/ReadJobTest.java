package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.model.CheckpointId;
import dev.drover.model.api.FileView;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads beside a session's other jobs. A program is slow by waiting at a gate. */
class ReadJobTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir private Path directory;
  @AutoClose private WorkerDisk disk;
  private Path repository;
  private Workspace workspace;
  private CheckpointId checkpoint;

  @BeforeEach
  void start() {
    disk = new WorkerDisk(directory, "w", 1 << 20);
    repository = disk.repository(directory);
    workspace = Workspace.worktree(repository.toString());
    disk.sh(
        directory,
        """
        echo 'cd "$(dirname "$0")"; if [ -e shut ]; then echo $$ >>waiting; until [ -e go ]; do sleep 0.05; done; fi; cat' >gate.sh""");
  }

  @Test
  void readsAreAnsweredDuringTheSetUpWhileAPublishWaitsAndCanBeCancelled() {
    workspace = workspace.withSetup("echo early >made.txt; " + gate());
    shut();
    CompletableFuture<?> prepared = prepareInBackground();
    awaitWaiting(1);

    assertThat(((FileView) resultOf(browse("made.txt"))).text()).isEqualTo("early\n");
    assertThat(patchOf(diff())).contains("+early");
    RequestJob publish =
        ask(new WorkerRequest.Publish(site(), new Publication("b", null, false), true, null));
    assertThat(publish.doing()).contains("Waiting", "running the set-up command");
    publish.cancel();
    assertThat(publish.result()).isCompletedExceptionally();

    open();
    assertThat(prepared).succeedsWithin(PATIENCE);
    disk.save("1-1");
    assertThat(disk.sh(repository, "git branch --list b")).isEmpty();
  }

  @Test
  void aReadThatWaitedForTheWorkspaceDoesNotWaitForItsSetUpToo() {
    slowFilter("smudge");
    workspace = workspace.withSetup("sleep 600");
    shut();
    CompletableFuture<?> prepared = prepareInBackground();
    awaitWaiting(1);
    RequestJob read = browse("a.txt");
    until(() -> read.doing().contains("making the workspace (git"));

    open();

    assertThat(((FileView) resultOf(read)).text()).isEqualTo("one\n");
    assertThat(prepared).isNotDone();
  }

  @Test
  void aSlowDiffHoldsUpNoJobAndItsCancelEndsItsGit() {
    RequestJob diff = diffAtTheGate();
    long filter = awaitWaiting(1);
    disk.sh(directory, "rm shut");

    disk.prepare(workspace, null);
    disk.save("1-1");
    assertThat(diff.doing()).contains("reading the workspace (git");
    diff.cancel();

    assertThat(diff.result()).failsWithin(PATIENCE);
    until(() -> !isRunning(filter));
    assertThat(directory.resolve("w/reads")).isEmptyDirectory();
  }

  @Test
  void furtherReadsOfASessionWaitForTheFirstFew() {
    diffAtTheGate();
    List<RequestJob> more = Stream.generate(this::diff).limit(3).toList();
    awaitWaiting(4);
    RequestJob fifth = browse("a.txt");
    assertThat(fifth.doing()).contains("other reads");

    more.get(0).cancel();

    assertThat(((FileView) resultOf(fifth)).text()).isEqualTo("two\n");
  }

  @Test
  void aReadBeginsAgainIfTheCopyIsReplacedUnderIt() {
    disk.prepare(workspace, null);
    disk.save("1-1");
    try (WorkerDisk other = new WorkerDisk(directory, "other", 1 << 20)) {
      other.sh(other.prepare(workspace, "1-1"), "echo elsewhere >b.txt");
      other.save("2-1");
    }
    RequestJob diff = diffAtTheGate();
    long filter = awaitWaiting(1);
    disk.sh(directory, "rm shut");

    disk.prepare(workspace, "2-1");

    assertThat(patchOf(diff)).contains("+elsewhere").doesNotContain("+two");
    until(() -> !isRunning(filter));
  }

  @Test
  void theWorkspaceIsMadeOnTheWayForAsLongAsAnyReadWaitsForIt() {
    slowFilter("smudge");
    shut();
    RequestJob first = browse("a.txt");
    long filter = awaitWaiting(1);
    RequestJob second = browse("a.txt");
    until(() -> second.doing().contains("making the workspace"));

    first.cancel();
    assertThat(first.result()).failsWithin(PATIENCE);
    await().during(Duration.ofMillis(1500)).atMost(PATIENCE).until(() -> isRunning(filter));
    second.cancel();

    until(() -> !isRunning(filter));
    open();
    assertThat(((FileView) resultOf(browse("a.txt"))).text()).isEqualTo("one\n");
  }

  @Test
  void aReadFailsWithTheReasonIfTheWorkspaceCannotBeRestored() {
    checkpoint = CheckpointId.parse("1-1");
    assertThat(browse("a.txt").result())
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .withMessageContaining("1-1");
  }

  private RequestJob diffAtTheGate() {
    disk.sh(disk.prepare(workspace, null), "echo two >a.txt");
    slowFilter("clean");
    shut();
    return diff();
  }

  private void slowFilter(String kind) {
    disk.sh(
        repository,
        "git config filter.slow.%s \"%s\"; mkdir -p .git/info; echo 'a.txt filter=slow' >.git/info/attributes"
            .formatted(kind, gate()));
  }

  private String gate() {
    return "sh '" + directory.resolve("gate.sh") + "'";
  }

  private void shut() {
    disk.sh(directory, "touch shut");
  }

  private void open() {
    disk.sh(directory, "touch go");
  }

  /** Returns the process that came to the gate first. */
  private long awaitWaiting(int count) {
    Path waiting = directory.resolve("waiting");
    until(() -> Files.exists(waiting) && Files.readAllLines(waiting).size() >= count);
    return Long.parseLong(new String(Disk.read(waiting), UTF_8).lines().findFirst().orElseThrow());
  }

  private static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  private CompletableFuture<?> prepareInBackground() {
    return CompletableFuture.runAsync(
        () -> disk.prepare(workspace, null), disk.workspaces.threads());
  }

  private RequestJob browse(String path) {
    return ask(new WorkerRequest.Browse(site(), path));
  }

  private RequestJob diff() {
    return ask(new WorkerRequest.Diff(site()));
  }

  private RequestJob ask(WorkerRequest.WorkspaceRequest question) {
    return disk.workspaces.answer(question, disk::environment, () -> AgentActivity.ABSENT);
  }

  private WorkerRequest.WorkspaceSource site() {
    Settings settings = Json.with(Settings.of("bot", true), "workspace", workspace);
    return new WorkerRequest.WorkspaceSource(WorkerDisk.SESSION, settings, checkpoint);
  }

  private String patchOf(RequestJob diff) {
    return new String(disk.blobs.read((Blob) resultOf(diff)), UTF_8);
  }

  private static Object resultOf(RequestJob job) {
    return job.result().copy().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  private static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE).until(condition);
  }
}
