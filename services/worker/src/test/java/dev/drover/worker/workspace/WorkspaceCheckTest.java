package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkspaceCheckTest {
  @TempDir private static Path directory;
  @AutoClose private static WorkerDisk disk;
  @AutoClose private static WorkerDisk finder;
  private static String repository;

  @BeforeAll
  static void start() {
    disk = new WorkerDisk(directory, "w", 1 << 20);
    finder = new WorkerDisk(directory, "finder", 1 << 20);
    repository = disk.repository(directory).toString();
    disk.sh(
        Path.of(repository),
        """
        git commit -q --allow-empty -m second; git branch feat/x; git branch beef; git tag -am one v1 HEAD~
        git init -q ../empty; mkdir ../plain; git clone -q . ../../outside""");
  }

  @Test
  void aWrongPathIsRefused() {
    String code = directory.resolve("code").toString();
    String outside = directory.resolve("outside").toString();
    assertThat(verdict(Workspace.directory(code + "/plain"))).isEqualTo("ok");
    assertThat(verdict(Workspace.directory(code + "/plian"))).isEqualTo("directory_not_found");
    assertThat(verdict(Workspace.directory(repository + "/a.txt")))
        .isEqualTo("directory_not_found");
    assertThat(verdict(Workspace.directory(outside))).isEqualTo("directory_not_allowed");
    assertThat(verdict(Workspace.worktree(repository + "/dir"))).isEqualTo("ok");
    assertThat(verdict(Workspace.worktree(code + "/plain"))).isEqualTo("git_failed");
    assertThat(verdict(Workspace.worktree(code + "/empty"))).isEqualTo("ref_not_found");
    assertThat(verdict(Workspace.worktree(outside))).isEqualTo("directory_not_allowed");
    assertThat(verdict(Workspace.cloneOf(code + "/empty"))).isEqualTo("ok");
    assertThat(verdict(Workspace.cloneOf(code + "/plain"))).isEqualTo("git_failed");
    assertThat(verdict(Workspace.cloneOf("file://" + outside))).isEqualTo("directory_not_allowed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HEAD",
        "HEAD~1",
        "@",
        "main",
        "main^",
        "feat/x",
        "beef",
        "v1",
        "v1^{commit}",
        "tags/v1",
        "refs/tags/v1",
        "refs/heads/feat/x",
        "origin/feat/x",
        "origin/HEAD",
        "origin",
        "refs/remotes/origin/main",
        "$(git rev-parse HEAD~)",
        "$(git rev-parse --short HEAD~)",
        "$(git describe)"
      })
  void noRefThatACloneTakesIsRefused(String word) {
    String ref = disk.sh(Path.of(repository), "echo \"" + word + "\"").strip();
    assertThat(verdict(Workspace.cloneOf(repository).withRef(ref))).isEqualTo("ok");
    assertThat(start(Workspace.cloneOf(repository).withRef(ref)))
        .isEqualTo(
            disk.sh(
                    directory.resolve("outside"),
                    "git rev-parse -q --verify '%1$s^{commit}' || git -C '%2$s' rev-parse '%1$s'"
                        .formatted(ref, repository))
                .strip());
  }

  @ParameterizedTest
  @ValueSource(strings = {"mian", "feat", "x", "v2", "origin/mian", "mian~1", "0123abc"})
  void aRefThatIsNotThereIsRefused(String ref) {
    assertThat(verdict(Workspace.cloneOf(repository).withRef(ref))).isEqualTo("ref_not_found");
    assertThat(verdict(Workspace.worktree(repository).withRef(ref))).isEqualTo("ref_not_found");
    assertThat(start(Workspace.cloneOf(repository).withRef(ref))).isEqualTo("ref_not_found");
  }

  @Test
  void aWorkspaceWithNoRefStartsAtHeadIfThatHasACommit() {
    String head = disk.sh(Path.of(repository), "git rev-parse HEAD").strip();
    assertThat(start(Workspace.cloneOf(repository))).isEqualTo(head);
    assertThat(start(Workspace.worktree(repository))).isEqualTo(head);
    assertThat(start(Workspace.cloneOf(directory + "/code/empty"))).isNull();
    assertThat(start(Workspace.cloneOf(directory + "/outside"))).isEqualTo("directory_not_allowed");
  }

  @Test
  void aHostThatLacksTheRepositoryRefusesItAndOneInTroubleDoesNot() throws IOException {
    HttpServer host =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    host.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(
                Integer.parseInt(exchange.getRequestURI().getPath().substring(1, 4)), -1);
          }
        });
    host.start();
    try {
      String url = "http://127.0.0.1:" + host.getAddress().getPort();
      assertThat(verdict(Workspace.cloneOf(url + "/404.git"))).isEqualTo("git_failed");
      assertThat(verdict(Workspace.cloneOf(url + "/503.git"))).isEqualTo("ok");
      assertThat(start(Workspace.cloneOf(url + "/404.git"))).isEqualTo("git_failed");
      assertThat(start(Workspace.cloneOf(url + "/503.git"))).isEqualTo("overloaded");
    } finally {
      host.stop(0);
    }
  }

  /** On a worker of its own, as this may fill the cache of clones. */
  private static String start(Workspace workspace) {
    try {
      return finder.workspaces.startCommitOf(workspace, finder::environment);
    } catch (DroverException refusal) {
      return refusal.code();
    } finally {
      assertThat(Disk.children(directory.resolve("finder/reads"))).isEmpty();
    }
  }

  private static String verdict(Workspace workspace) {
    try {
      disk.workspaces.check(workspace, disk::environment);
      return "ok";
    } catch (DroverException refusal) {
      return refusal.code();
    } finally {
      assertThat(Disk.children(directory.resolve("w"))).isEmpty();
    }
  }
}
