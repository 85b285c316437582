package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.launcher.rig.GitServer;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.config.WorkspaceSettings.Credential;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandEnvironment;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets what from a worker's cache, and where a credential goes. Real git over HTTP. */
class PrivateClonesTest {
  @TempDir Path directory;
  private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private Path served;
  private GitServer forge;
  private GitServer elsewhere;
  private Workspaces workspaces;
  private Workspace app;

  @BeforeEach
  void serve() throws Exception {
    served = Disk.privateDirectory(directory.resolve("served"));
    forge = new GitServer(served, "bot:right");
    elsewhere = new GitServer(served, null);
    app = Workspace.cloneOf(forge.url + "/team/app.git").withCredential("team");
    Map<String, Credential> credentials =
        Map.of(
            "team", new Credential(forge.url + "/team", "bot", "right"),
            "stranger", new Credential(forge.url, "bot", "wrong"));
    workspaces =
        new Workspaces(
            "w1",
            new WorkspaceSettings(List.of(), credentials, Duration.ofMinutes(1), 1 << 20),
            directory.resolve("worker"),
            new Blobs(new DirectoryStore(directory.resolve("blobs"))),
            engine,
            () -> true);
    change("team/app.git", "echo code >app.txt");
  }

  @AfterEach
  void close() {
    workspaces.close();
    engine.close();
    forge.close();
    elsewhere.close();
  }

  @Test
  void theCacheServesOnlyThoseWhomTheRemoteAdmitsNow() {
    assertThat(start(app).resolve("app.txt")).hasContent("code");

    assertRefused(app.withCredential(null), "git_failed", "give a credential");
    assertRefused(app.withCredential("stranger"), "git_failed", "'stranger' may read it");
    forge.admitOnly("bot:changed");
    assertRefused(app, "git_failed", "'team' may read it");
  }

  @Test
  void aSecondCloneOnlyListsTheRefs() {
    start(app);
    forge.requests.clear();

    assertThat(start(app).resolve("app.txt")).hasContent("code");
    assertThat(forge.requests).extracting(GitServer.Request::method).containsExactly("GET", "POST");
  }

  @Test
  void aSubmoduleGetsTheCredentialOnlyIfThatCoversIt() throws Exception {
    change("team/lib.git", "echo private >lib.txt");
    change("other/lib.git", "echo public >lib.txt");
    change(
        "team/app.git",
        "link ours ../lib.git team/lib.git; link theirs %s/other/lib.git other/lib.git"
            .formatted(elsewhere.url));

    Path work = start(app.withSubmodules(true));
    assertThat(work.resolve("ours/lib.txt")).hasContent("private");
    assertThat(work.resolve("theirs/lib.txt")).hasContent("public");
    assertThat(elsewhere.requests).isNotEmpty().allMatch(PrivateClonesTest::isAnonymous);

    change("team/app.git", "link theirs ../../other/lib.git other/lib.git");
    assertRefused(app.withSubmodules(true), "credential_not_allowed", "submodule 'theirs'");
    assertThat(forge.requests)
        .filteredOn(request -> request.path().startsWith("/other/"))
        .isNotEmpty()
        .allMatch(PrivateClonesTest::isAnonymous);
  }

  @Test
  void aRepositoryFromElsewhereGetsNeitherTheWorkersFilesNorItsKeys() throws Exception {
    change("team/app.git", "link lib '%s/team/app.git' team/app.git".formatted(served));
    assertRefused(app.withSubmodules(true), "directory_not_allowed", "workspaces.roots");

    change("team/app.git", "link lib ssh://127.0.0.1:1/lib.git team/app.git");
    assertRefused(app.withSubmodules(true), "credential_not_allowed", "only for repositories");
  }

  @Test
  @Tag("tools")
  void lfsFilesAreFetchedOnceWithTheCredential() throws Exception {
    change("team/app.git", "track model.bin");
    assertThat(start(app).resolve("model.bin")).content().startsWith("version ");
    assertThat(forge.requests).noneMatch(request -> request.path().contains("/lfs/"));

    assertThat(start(app.withLfs(true)).resolve("model.bin")).hasContent("model.bin");
    forge.requests.clear();
    assertThat(start(app.withLfs(true)).resolve("model.bin")).hasContent("model.bin");
    assertThat(forge.requests).noneMatch(request -> request.path().contains("/lfs/"));
  }

  @Test
  @Tag("tools")
  void theStorageOfAnLfsServerDoesNotGetTheCredential() throws Exception {
    change("team/app.git", "track model.bin");
    forge.keepLfsObjectsAt(elsewhere);
    elsewhere.admitOnly("bot:right");
    assertRefused(app.withLfs(true), "git_failed", "LFS");

    elsewhere.admitOnly(null);
    assertThat(start(app.withLfs(true)).resolve("model.bin")).hasContent("model.bin");
    assertThat(elsewhere.requests).isNotEmpty().allMatch(PrivateClonesTest::isAnonymous);
  }

  @Test
  @Tag("tools")
  void anLfsServerThatTheRepositoryNamesIsAskedEachTimeAndWithNoCredential() throws Exception {
    change(
        "team/app.git",
        "track model.bin; git config -f .lfsconfig lfs.url %s/team/app.git/info/lfs"
            .formatted(elsewhere.url));
    assertThat(start(app.withLfs(true)).resolve("model.bin")).hasContent("model.bin");

    elsewhere.admitOnly("bot:right");
    assertRefused(app.withLfs(true), "credential_not_allowed", "LFS");
    assertThat(elsewhere.requests).allMatch(PrivateClonesTest::isAnonymous);
  }

  private static boolean isAnonymous(GitServer.Request request) {
    return request.authorization() == null;
  }

  private void assertRefused(Workspace workspace, String code, String cause) {
    assertThatThrownBy(() -> start(workspace))
        .cause()
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(DroverException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  private Path start(Workspace workspace) {
    RestorePoint point = new RestorePoint(workspace, null, List.of());
    return workspaces
        .submit(
            SessionId.random(),
            workspaces.newCommandRunner(
                () -> new CommandEnvironment(environment(), Secrets.NONE, null)),
            requests -> requests.prepare(point, ConversationFiles.NONE, event -> {}))
        .join()
        .directory();
  }

  /** Commits what the script does to a served repository. */
  private void change(String repository, String script) throws IOException, InterruptedException {
    ProcessBuilder shell =
        new ProcessBuilder(
            "sh",
            "-ec",
            """
            link() {
              git config -f .gitmodules "submodule.$1.path" "$1"; git config -f .gitmodules "submodule.$1.url" "$2"
              mkdir -p "$1"; git update-index --add --cacheinfo "160000,$(git --git-dir "$SERVED/$3" rev-parse HEAD),$1"
            }
            track() { git lfs install --local; git lfs track "$1"; echo "$1" >"$1"; }
            git init -q; %s; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm change"""
                .formatted(script));
    Path work = Disk.privateDirectory(directory.resolve("authors").resolve(repository));
    Disk.privateDirectory(served.resolve(repository));
    shell.environment().putAll(environment());
    shell.environment().put("SERVED", served.toString());
    shell.environment().put("GIT_DIR", served.resolve(repository).toString());
    shell.environment().put("GIT_WORK_TREE", work.toString());
    Process process = shell.directory(work.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private Map<String, String> environment() {
    return Map.of(
        "PATH",
        System.getenv("PATH"),
        "HOME",
        directory.toString(),
        "GIT_CONFIG_NOSYSTEM",
        "1",
        // Otherwise git-lfs retries a refused download eight times, over 36 s.
        "GIT_CONFIG_PARAMETERS",
        "'lfs.transfer.maxRetries=1'");
  }
}
