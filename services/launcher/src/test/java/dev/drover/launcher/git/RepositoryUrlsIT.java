package dev.drover.launcher.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpServer;
import dev.drover.launcher.git.GitWorker.Mode;
import dev.drover.launcher.git.GitWorker.Session;
import dev.drover.launcher.rig.GitServer;
import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The URLs of submodules and LFS objects pass a session's egress rules. */
@Tag("tools")
class RepositoryUrlsIT {
  @AutoClose private GitServer forge;
  @AutoClose private GitServer elsewhere;
  @AutoClose private GitWorker worker;
  private HttpServer redirector;
  private String redirecting;
  private Workspace workspace;

  @BeforeEach
  void serve(@TempDir Path directory) throws IOException {
    forge = new GitServer(directory.resolve("code"), null);
    elsewhere = new GitServer(directory.resolve("code"), null);
    redirector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    redirector.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Location", elsewhere.url + exchange.getRequestURI());
          exchange.sendResponseHeaders(307, -1);
          exchange.close();
        });
    redirector.start();
    redirecting = "http://127.0.0.1:" + redirector.getAddress().getPort();
    worker =
        new GitWorker(
            directory,
            Map.of("forge", new WorkspaceSettings.Credential(forge.url, "bot", "sesame")));
    worker.allow(redirecting);
    worker.user("lib.git", "git init -qb main; commit lib");
    worker.user("app", "git init -qb main; commit first");
    workspace = Workspace.cloneOf(forge.url + "/app.git").withSubmodules(true).withLfs(true);
  }

  @AfterEach
  void stopRedirecting() {
    redirector.stop(0);
  }

  private void change(String script) {
    worker.user(
        "app",
        script
            + "\ngit commit -qm more; git init -qb main --bare ../app.git; git push -q --no-verify ../app.git main; cp -r .git/lfs ../app.git 2>/dev/null || :");
  }

  private void setSubmodule(String url) {
    change(
        """
        git update-index --add --cacheinfo 160000,$(git -C ../lib.git rev-parse HEAD),lib
        git config -f .gitmodules submodule.lib.path lib; git config -f .gitmodules submodule.lib.url '%s'; git add .gitmodules"""
            .formatted(url));
  }

  private void addLfsFiles(String script) {
    change(
        "git lfs install --local --skip-repo; git lfs track '*.bin'; echo big >a.bin; echo other >b.bin\n"
            + script
            + "\ngit add -A");
  }

  /** Also once a session with no rules has filled the cache, if {@code evenIfCached}. */
  private void assertRefusedUntilListed(String file, String content, boolean evenIfCached) {
    assertRefused();
    if (evenIfCached) {
      assertThat(worker.start(Mode.SANDBOX, workspace).work.resolve(file)).hasContent(content);
      assertThat(elsewhere.requests).as("with the guard off").isNotEmpty();
      elsewhere.requests.clear();
      assertRefused();
    }
    worker.allow(redirecting, elsewhere.url);
    assertThat(worker.start(Mode.EGRESS, workspace).work.resolve(file)).hasContent(content);
    assertThat(elsewhere.requests).isNotEmpty();
  }

  private void assertRefused() {
    DroverException refusal =
        catchThrowableOfType(DroverException.class, () -> worker.start(Mode.EGRESS, workspace));
    assertThat(refusal)
        .hasMessageContainingAll(URI.create(elsewhere.url).getAuthority(), "sandbox.egress.allow");
    assertThat(refusal.code()).isEqualTo("url_not_allowed");
    assertThat(elsewhere.requests).isEmpty();
  }

  @Test
  void aSubmoduleIsRefusedWhateverTheWorkersOwnSettingsSayOfProxies() {
    worker.environment.putAll(Map.of("no_proxy", "*", "NO_PROXY", "*"));
    worker.user("", "git config --global http.%s.proxy ''".formatted(elsewhere.url));
    setSubmodule(elsewhere.url + "/lib.git");
    assertRefusedUntilListed("lib/lib", "lib", true);
  }

  @Test
  void aRedirectIsRefusedToo() {
    setSubmodule(redirecting + "/lib.git");
    assertRefusedUntilListed("lib/lib", "lib", true);
  }

  @Test
  void aRelativeUrlPassesUnlessItClimbsToAnotherHost() {
    setSubmodule("../lib.git");
    assertThat(worker.start(Mode.EGRESS, workspace).work.resolve("lib/lib")).exists();
    setSubmodule("../../" + URI.create(elsewhere.url).getAuthority() + "/lib.git");
    assertRefused();
  }

  @Test
  void theServerThatLfsconfigNamesIsRefusedAlsoBehindARedirect() {
    addLfsFiles("git config -f .lfsconfig lfs.url " + elsewhere.url + "/app.git/info/lfs");
    assertRefused();
    addLfsFiles("git config -f .lfsconfig lfs.url " + redirecting + "/app.git/info/lfs");
    assertRefusedUntilListed("a.bin", "big", true);
  }

  @Test
  void soIsThePlaceThatAnLfsServerSendsItsClientsToWhichGetsNoLogin() {
    forge.admitOnly("bot:sesame");
    forge.keepLfsObjectsAt(elsewhere);
    workspace = workspace.withCredential("forge");
    addLfsFiles("git config -f .lfsconfig lfs.fetchexclude b.bin");
    assertRefusedUntilListed("a.bin", "big", false);
    assertThat(elsewhere.requests).as("the file that is not excluded").hasSize(1);
    assertThat(elsewhere.requests.get(0).authorization()).isNull();
  }

  @Test
  void anLfsObjectThatIsNotItsPointersIsNotTaken() {
    addLfsFiles("");
    Path object = forge.lfsObject("app.git", worker.user("app", "sha256sum a.bin | cut -c-64"));
    Disk.writeAtomically(object, "bug\n".getBytes(UTF_8), false);
    assertThatThrownBy(() -> worker.start(Mode.EGRESS, workspace))
        .hasMessageContaining("other content");
    Disk.writeAtomically(object, new byte[1 << 20], false);
    assertThatThrownBy(() -> worker.start(Mode.EGRESS, workspace))
        .hasMessageContaining("more than 4 bytes");
    Disk.delete(object);
    assertThatThrownBy(() -> worker.start(Mode.EGRESS, workspace))
        .hasMessageContaining("no such object");
  }

  @Test
  void aUrlThatNoProxyCarriesPassesOnlyOnTheUsersOwnHost() {
    Path log = worker.code.resolve("hosts");
    // In place of ssh, a script that connects nowhere.
    worker.environment.put("GIT_SSH_VARIANT", "simple");
    worker.environment.put(
        "GIT_SSH_COMMAND",
        "f() { echo \"$1\" >>'%s'; cd '%s'; sh -c \"$2\"; }; f".formatted(log, worker.code));
    workspace = Workspace.cloneOf("git@own.invalid:app.git").withSubmodules(true);
    setSubmodule("git@own.invalid:lib.git");
    assertThat(worker.start(Mode.EGRESS, workspace).work.resolve("lib/lib")).exists();

    for (String url : List.of(worker.code + "/lib.git", "git@other.invalid:lib.git")) {
      setSubmodule(url);
      assertThatThrownBy(() -> worker.start(Mode.EGRESS, workspace))
          .hasMessageContainingAll(url, "sandbox.egress");
    }
    assertThat(log).content().doesNotContain("other.invalid");
    worker.start(Mode.SANDBOX, workspace);
    assertThat(log).content().as("with the guard off").contains("other.invalid");
  }

  @Test
  void aSandboxedWorkspaceCannotBeMadeFromAnotherSessionsFiles() {
    String theirs =
        worker.start(Mode.SANDBOX, Workspace.cloneOf(worker.code + "/lib.git")).work.toString();
    worker.user("pointer", "echo 'gitdir: %s/.git' >.git".formatted(theirs));
    for (Workspace place :
        List.of(
            Workspace.cloneOf(theirs),
            Workspace.worktree(theirs),
            Workspace.directory(theirs),
            Workspace.directory(worker.data + "/clones"),
            Workspace.cloneOf(worker.code + "/pointer"),
            Workspace.worktree(worker.code + "/pointer"))) {
      assertThatThrownBy(() -> worker.start(Mode.SANDBOX, place), "%s", place)
          .hasMessageContaining("among the sessions' files");
    }
    assertThat(worker.start(Mode.HOST, Workspace.cloneOf(theirs)).work.resolve("lib"))
        .as("with no sandbox")
        .exists();
  }

  @Test
  void aSubmoduleCannotBeAnotherSessionsRepository() {
    Session other = worker.start(Mode.SANDBOX, Workspace.cloneOf(worker.code + "/lib.git"));
    workspace = Workspace.cloneOf(worker.code + "/app.git").withSubmodules(true);
    setSubmodule(other.work.toString());
    assertThatThrownBy(() -> worker.start(Mode.SANDBOX, workspace))
        .hasMessageContaining("among the sessions' files");
    setSubmodule(worker.code + "/lib.git");
    assertThat(worker.start(Mode.SANDBOX, workspace).work.resolve("lib/lib")).exists();
  }

  @Test
  void theCheckOfANewWorkspaceAsksOnlyForTheUsersOwnRefs() {
    addLfsFiles("git config -f .lfsconfig lfs.url " + elsewhere.url + "/app.git/info/lfs");
    setSubmodule(elsewhere.url + "/lib.git");
    worker.workspaces.check(workspace.withRef("main"), worker::onHost);
    assertThat(forge.requests)
        .isNotEmpty()
        .allMatch(request -> request.path().matches("/app.git/(info/refs|git-upload-pack)"));
    assertThat(elsewhere.requests).isEmpty();
  }
}
