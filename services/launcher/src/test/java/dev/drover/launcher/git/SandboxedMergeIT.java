package dev.drover.launcher.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.git.GitWorker.Mode;
import dev.drover.launcher.git.GitWorker.Session;
import dev.drover.launcher.rig.GitServer;
import dev.drover.model.event.Workspace;
import dev.drover.platform.config.WorkspaceSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Merging a private origin's branches into a sandbox that has no network. */
@Tag("tools")
class SandboxedMergeIT {
  @AutoClose private GitServer forge;
  @AutoClose private GitWorker worker;
  private String url;

  @BeforeEach
  void serve(@TempDir Path directory) throws IOException {
    forge = new GitServer(directory.resolve("code/forge"), "bot:sesame");
    worker =
        new GitWorker(
            directory,
            Map.of("forge", new WorkspaceSettings.Credential(forge.url, "bot", "sesame")));
    url = forge.url + "/repo.git";
    worker.user(
        "repo",
        "git init -qb main; commit first; git clone -q --bare --no-local . ../forge/repo.git");
    worker.user("repo", "git remote add origin " + url);
    worker.user("colleague", "git clone -q ../forge/repo.git .");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aRewriteAndAConflictingBaseComeInWithoutTheLogin(Workspace.Kind kind) {
    Session session = startAndPush(kind);
    worker.user(
        "colleague",
        """
        echo main >work; commit upstream; git push -q
        git fetch -q; git checkout -q fix; git commit -q --amend -m reworded; commit theirs; git push -qf""");
    session.sh("echo more >more");

    assertThat(session.merge("main").base().conflicts()).containsExactly("work");
    assertThat(session.sh("cat theirs upstream; grep -rl sesame . ~ || :"))
        .isEqualTo("theirs\nupstream");
    session.sh("echo both >work");
    assertThat(session.push()).isNull();
    assertThat(
            worker.user(
                "forge/repo.git",
                "git merge-base --is-ancestor main fix; git show fix:work fix:more fix:theirs"))
        .isEqualTo("both\nmore\ntheirs");
    assertThat(worker.user("forge/repo.git", "git log --format=%s fix").lines())
        .contains("reworded")
        .doesNotContain("work");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aRebaseGetsOnlyItsTagAndLeavesTheSessionsLfsContent(Workspace.Kind kind) {
    Session session = startAndPush(kind);
    session.sh("echo '*.bin filter=lfs' >.gitattributes; echo big >big.bin");
    worker.user(
        "repo",
        """
        commit tagged; git tag -am v1 v1; git push -q ../forge/repo.git v1
        git checkout -qb private; commit private""");

    assertThat(session.rebase("v1").conflicts()).isEmpty();
    assertThat(session.sh("git log --all --format=%s; cat big.bin; grep -rl sesame . ~ || :"))
        .contains("tagged")
        .doesNotContain("private")
        .endsWith("\nbig");
  }

  @Test
  void anLfsFileComesInAsItsPointerAndIsPushedOnUnchanged() {
    Session session = startAndPush(Workspace.Kind.CLONE);
    String pointer =
        worker.user(
            "colleague",
            """
            git fetch -q; git checkout -q fix; echo '*.bin filter=lfs' >.gitattributes
            echo big | git lfs pointer --file=/dev/stdin 2>/dev/null >big.bin
            commit theirs; git push -q; cat big.bin""");

    session.merge(null);
    assertThat(session.sh("echo more >more; cat big.bin")).isEqualTo(pointer).contains("sha256");
    assertThat(session.push()).isNull();
    assertThat(worker.user("forge/repo.git", "git show fix:big.bin")).isEqualTo(pointer);
  }

  @Test
  void aCredentialThatOriginRefusesIsNamed() {
    Session session = startAndPush(Workspace.Kind.CLONE);
    forge.admitOnly("bot:changed");
    assertThatThrownBy(() -> session.merge(null))
        .hasMessageContaining("'forge'")
        .hasMessageNotContaining("sesame");
  }

  private Session startAndPush(Workspace.Kind kind) {
    Workspace workspace =
        kind == Workspace.Kind.CLONE
            ? Workspace.cloneOf(url)
            : Workspace.worktree(worker.code.resolve("repo").toString());
    Session session = worker.start(Mode.SANDBOX, workspace.withCredential("forge"));
    session.sh("echo work >work");
    assertThat(session.push()).isNull();
    return session;
  }
}
