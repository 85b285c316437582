package dev.drover.launcher.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.git.GitWorker.Mode;
import dev.drover.launcher.git.GitWorker.Session;
import dev.drover.launcher.rig.GitServer;
import dev.drover.model.event.Workspace;
import dev.drover.platform.config.WorkspaceSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Publishing from a sandbox that has no network. */
@Tag("tools")
class SandboxedPushIT {
  private static final String ADD_LFS_FILE =
      "git lfs install --local --skip-repo >/dev/null; git lfs track '*.bin' >/dev/null; commit big.bin\n";

  @AutoClose private GitServer forge;
  @AutoClose private GitServer elsewhere;
  @AutoClose private GitWorker worker;
  private String url;

  @BeforeEach
  void serve(@TempDir Path directory) throws IOException {
    forge = new GitServer(directory.resolve("code/forge"), "bot:sesame");
    elsewhere = new GitServer(directory.resolve("code/elsewhere"), null);
    worker =
        new GitWorker(
            directory,
            Map.of("forge", new WorkspaceSettings.Credential(forge.url, "bot", "sesame")));
    worker.allow();
    worker.user(
        "repo",
        """
        git init -qb main; commit first
        git clone -q --bare --no-local . ../forge/repo.git; git clone -q --bare --no-local . ../elsewhere/repo.git""");
    url = forge.url + "/repo.git";
  }

  private String pushedTo(String server) {
    return worker.user(server + "/repo.git", "git log --format=%s --branches='fi[x]'");
  }

  private Session startClone(Mode mode) {
    return worker.start(mode, Workspace.cloneOf(url).withCredential("forge"));
  }

  @Test
  void aPushGoesToTheUsersUrlWhateverTheAgentHasSet() {
    String redirect =
        """
        commit second; git config url.%1$s.insteadOf %2$s; git config remote.origin.pushurl %1$s/repo.git
        git config credential.helper '!touch "$HOME/asked"'; git config --global http.%2$s.proxy %1$s"""
            .formatted(elsewhere.url, forge.url);
    Session signedIn = startClone(Mode.EGRESS);
    signedIn.sh(redirect);
    assertThat(signedIn.push()).isNull();
    assertThat(pushedTo("forge")).isEqualTo("second\nfirst");
    assertThat(signedIn.sh("git rev-parse origin/fix; ls ~; grep -rl sesame . ~ || :"))
        .isEqualTo(signedIn.sh("git rev-parse HEAD"));

    forge.admitOnly(null);
    worker.user("forge/repo.git", "git branch -qD fix");
    Session anonymous = worker.start(Mode.SANDBOX, Workspace.cloneOf(url));
    anonymous.sh(redirect);
    assertThat(anonymous.push()).isNull();
    assertThat(pushedTo("forge")).isEqualTo("second\nfirst");
    assertThat(elsewhere.requests).isEmpty();

    worker.user("forge/repo.git", "git branch -qD fix");
    Session onHost = worker.start(Mode.HOST, Workspace.cloneOf(url));
    onHost.sh(redirect);
    assertThat(onHost.push()).isNull();
    assertThat(pushedTo("elsewhere")).as("with no sandbox").isEqualTo("second\nfirst");
  }

  @Test
  void aColleaguesCommitsReachTheSandboxToBeMerged() {
    Session session = startClone(Mode.EGRESS);
    session.sh("commit ours");
    String theirs =
        worker.user(
            "repo",
            "commit theirs; git push -q ../forge/repo.git HEAD:refs/heads/fix; git rev-parse HEAD");
    assertThatThrownBy(session::push).hasMessageContaining("fix");
    session.sh("git merge -q -m merged " + theirs);
    assertThat(session.push()).isNull();
    assertThat(pushedTo("forge").lines()).contains("ours", "theirs", "merged");
  }

  @Test
  void aPushTakesNoObjectThatTheSandboxCannotSee() {
    Session other = startClone(Mode.SANDBOX);
    String blob = other.sh("echo private | git hash-object -w --stdin");
    String borrow =
        """
        echo '%s/.git/objects' >.git/objects/info/alternates
        tree=$(printf '100644 blob %s\\tborrowed\\n' | git mktree --missing)
        git reset -q --soft $(git commit-tree -p HEAD -m borrowed $tree); commit second"""
            .formatted(other.work, blob);
    String has = "git cat-file -e %s && echo yes || :".formatted(blob);
    Session sandboxed = startClone(Mode.SANDBOX);
    sandboxed.sh(borrow);
    assertThat(sandboxed.push()).contains("the push failed");
    assertThat(worker.user("forge/repo.git", has)).isEmpty();

    Session onHost = startClone(Mode.HOST);
    onHost.sh(borrow);
    assertThat(onHost.push()).isNull();
    assertThat(worker.user("forge/repo.git", has)).as("with no sandbox").isEqualTo("yes");
  }

  @Test
  void aUsersDirectoryIsPushedWithTheLoginThatItsSandboxCannotRead() {
    worker.user("repo", "git remote add origin " + url.replace("//", "//bot:sesame@"));
    Session session =
        worker.start(Mode.EGRESS, Workspace.directory(worker.code.resolve("repo").toString()));
    session.sh(" echo '*.bin filter=lfs' >.gitattributes; echo big >big.bin");
    assertThat(session.push()).isNull();
    assertThat(pushedTo("forge")).isEqualTo("work\nfirst");
    assertThat(forge.lfsObject("repo.git", session.sh("sha256sum big.bin | cut -c-64")))
        .hasContent("big");

    String header =
        "Authorization: Basic " + Base64.getEncoder().encodeToString("bot:sesame".getBytes(UTF_8));
    worker.user(
        "repo",
        "git remote set-url origin %s; git config http.extraHeader '%s'; echo more >big.bin"
            .formatted(url, header));
    assertThat(session.push()).isNull();
    assertThat(pushedTo("forge")).isEqualTo("work\nwork\nfirst");
  }

  @Test
  void lfsContentGoesToNoServerThatTheAgentNames() {
    forge.admitOnly(null);
    String script =
        "git config lfs.url %1$s; git config -f .lfsconfig lfs.url %1$s\n"
                .formatted(elsewhere.url + "/repo.git/info/lfs")
            + ADD_LFS_FILE
            + "sha256sum big.bin | cut -c-64";
    Session sandboxed = worker.start(Mode.SANDBOX, Workspace.cloneOf(url));
    String object = sandboxed.sh(script);
    assertThat(sandboxed.push()).contains("changed the LFS server in .lfsconfig");
    sandboxed.sh("git rm -q .lfsconfig; git commit -qm undone");
    assertThat(sandboxed.push()).isNull();
    assertThat(forge.lfsObject("repo.git", object)).exists();
    assertThat(elsewhere.requests).isEmpty();

    worker.user("forge/repo.git", "git branch -qD fix");
    Session onHost = worker.start(Mode.HOST, Workspace.cloneOf(url));
    onHost.sh(script);
    assertThat(onHost.push()).isNull();
    assertThat(elsewhere.lfsObject("repo.git", object)).as("with no sandbox").exists();
  }

  @Test
  void anLfsUploadPassesTheEgressRules() {
    forge.keepLfsObjectsAt(elsewhere);
    Session session = startClone(Mode.EGRESS);
    String object = session.sh(ADD_LFS_FILE + "sha256sum big.bin | cut -c-64");
    assertThat(session.push())
        .contains(URI.create(elsewhere.url).getAuthority(), "sandbox.egress.allow");
    assertThat(elsewhere.requests).isEmpty();
    assertThat(pushedTo("forge")).isEmpty();

    worker.allow(elsewhere.url);
    assertThat(session.push()).isNull();
    assertThat(elsewhere.lfsObject("repo.git", object)).hasContent("big.bin");
    assertThat(elsewhere.requests).allMatch(request -> request.authorization() == null);
  }

  @Test
  void aLocalOriginIsPushedToUnlessItLiesInTheWorkspace() {
    Session clone =
        worker.start(
            Mode.SANDBOX, Workspace.cloneOf(worker.code.resolve("forge/repo.git").toString()));
    clone.sh("commit second");
    assertThat(clone.push()).isNull();
    assertThat(pushedTo("forge")).isEqualTo("second\nfirst");

    worker.user("repo", "git remote add origin later.git; echo later.git >.git/info/exclude");
    Session session =
        worker.start(Mode.SANDBOX, Workspace.directory(worker.code.resolve("repo").toString()));
    session.sh("git init -q --bare later.git; commit second");
    assertThat(session.push()).contains("inside the session's own workspace");
  }
}
