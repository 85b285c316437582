package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.FileView;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  @TempDir Path directory;
  @AutoClose private WorkerDisk site;
  private Path repository;

  @BeforeEach
  void start() {
    site = new WorkerDisk(directory, "w", 8 << 20);
    repository = site.repository(directory);
  }

  private WorkspacePublished publish(Workspace workspace, String branch, boolean push) {
    return site.ask(
        workspace,
        at -> new WorkerRequest.Publish(at, new Publication(branch, null, push), true, null),
        WorkspacePublished.class);
  }

  @Test
  void whatASessionStartsFromMustBeUnderARootAlsoThroughLinks() throws IOException {
    Path outside = Files.createDirectory(directory.resolve("code-not"));
    Path link = Files.createSymbolicLink(directory.resolve("code/link"), outside);
    for (Path refused : List.of(outside, link, directory.resolve("code/../code-not"))) {
      for (Workspace workspace :
          List.of(
              Workspace.directory(refused.toString()),
              Workspace.worktree(refused.toString()),
              Workspace.cloneOf("file://" + refused))) {
        assertThatThrownBy(() -> site.prepare(workspace, null))
            .hasMessageContaining("workspaces.roots");
      }
    }
    assertThatThrownBy(() -> site.prepare(Workspace.directory(directory + "/code/gone"), null))
        .hasMessageContaining("does not exist on worker w");
    assertThatThrownBy(
            () -> site.prepare(Workspace.worktree(repository.toString()).withRef("nope"), null))
        .hasMessageContaining("no commit 'nope'");
  }

  @Test
  void noPathLeavesTheWorkspace() {
    site.sh(
        site.prepare(Workspace.SCRATCH, null),
        "echo hi >a; printf '\\377' >bin; ln -s a inside; ln -s .. up; echo no >~/other; ln -s ~/other out; mkfifo pipe");
    Function<String, FileView> show =
        path ->
            site.ask(Workspace.SCRATCH, at -> new WorkerRequest.Browse(at, path), FileView.class);

    assertThat(show.apply("").entries())
        .extracting(entry -> entry.path() + " " + entry.type())
        .contains("a file", "out link");
    assertThat(show.apply("inside").text()).isEqualTo("hi\n");
    assertThat(site.blobs.read(show.apply("bin").content())).containsExactly(-1);
    for (String path :
        List.of(
            "..", "../copy.json", "up/copy.json", "out", site.home + "/other", "pipe", "missing")) {
      assertThatThrownBy(() -> show.apply(path))
          .as(path)
          .hasMessageContaining("The workspace has no");
    }
  }

  @Test
  void publishingMakesOneCommitThatOnlyEverMovesForward() {
    Workspace workspace = Workspace.worktree(repository.toString());
    site.prepare(workspace, null);
    assertThatThrownBy(() -> publish(workspace, "fix", false))
        .hasMessageContaining("nothing to publish");
    site.sh(site.work, "git branch old; echo new >new");

    WorkspacePublished first = publish(workspace, "fix", false);
    assertThat(publish(workspace, "fix", false)).isEqualTo(first);
    site.sh(site.work, "echo newer >new");
    publish(workspace, "fix", false);
    assertThat(site.sh(repository, "git log --format=%s fix; git show fix:new; git status -s"))
        .isEqualTo("The title\nThe title\nfirst\nnewer\n");
    for (String taken : List.of("main", "old")) {
      assertThatThrownBy(() -> publish(workspace, taken, false))
          .hasMessageContaining("Choose another name");
    }
    assertThatThrownBy(() -> publish(workspace, "a..b", false))
        .hasMessageContaining("no name that git takes");
    assertThat(publish(workspace, "fix", true).pushError().message())
        .contains("no remote 'origin'");
  }

  @Test
  void aCloneStartsAtItsRefAndPushes() {
    site.sh(
        repository,
        "git checkout -qb dev; echo dev >dev; git add dev; git commit -qm dev; git checkout -q main");
    Workspace workspace = Workspace.cloneOf(repository.toString()).withRef("dev");
    site.sh(site.prepare(workspace, null), "echo more >>dev");
    publish(workspace, "dev", true);
    assertThat(site.sh(repository, "git show dev:dev")).isEqualTo("dev\nmore\n");
    assertThat(site.sh(site.work, "git status -s")).isEmpty();
  }

  @Test
  void aSetUpRunsUntilItHasSucceededOnceAndCanBeInterrupted() {
    Workspace workspace =
        Workspace.SCRATCH.withSetup(
            "echo run >>runs; n=$(wc -l <runs); [ $n != 1 ] || { echo not yet; exit 3; }; [ $n != 2 ] || sleep 600");
    assertThatThrownBy(() -> site.prepare(workspace, null))
        .hasMessageContaining("code 3")
        .hasMessageContaining("not yet");

    CommandRunner commands = site.commands();
    CompletableFuture<?> hanging =
        CompletableFuture.runAsync(
            () ->
                site.at(
                    commands,
                    requests ->
                        requests.prepare(
                            new RestorePoint(workspace, null, List.of()),
                            ConversationFiles.NONE,
                            event -> {})));
    Awaitility.await().until(() -> Files.readAllLines(site.work.resolve("runs")).size() == 2);
    commands.cancel();
    assertThatThrownBy(hanging::join).hasMessageContaining("interrupted");

    site.prepare(workspace, null);
    site.prepare(workspace, null);
    assertThat(site.work.resolve("runs")).hasContent("run\nrun\nrun");
  }
}
