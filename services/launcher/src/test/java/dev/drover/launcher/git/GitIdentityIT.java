package dev.drover.launcher.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.drover.agent.AgentDescriptor;
import dev.drover.launcher.git.GitWorker.Mode;
import dev.drover.launcher.git.GitWorker.Session;
import dev.drover.launcher.rig.GitServer;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.event.Workspace;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredProfile;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.platform.settings.StoredTeam;
import dev.drover.worker.workspace.git.GitIdentity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whose login a git server sees, and whose name is on the commits, when several people share a
 * worker.
 */
@Tag("tools")
class GitIdentityIT {
  private static final Keyring KEYS = Keyring.NONE.withNewKey();
  private static final String ANN = "ann:anns-own-token";
  private static final String BOB = "bob:bobs-own-token";
  private static final String MACHINE = "machine:machines-token";
  private static final String LFS_FILE =
      "git lfs install --local --skip-repo >/dev/null; git lfs track '*.bin' >/dev/null; commit ";

  @AutoClose private GitServer forge;
  @AutoClose private GitWorker worker;
  private StoredSettings stored = StoredSettings.EMPTY;
  private Workspace app;

  @BeforeEach
  void serve(@TempDir Path directory) throws IOException {
    forge = new GitServer(directory.resolve("code/forge"), ANN);
    List.of(BOB, MACHINE, "project:token", "cluster:token", "yaml:token").forEach(forge::alsoAdmit);
    worker =
        new GitWorker(
            directory, Map.of("hub", new WorkspaceSettings.Credential(forge.url, "yaml", "token")));
    worker.user(
        "repo",
        "git init -qb main; commit first; git clone -q --bare --no-local . ../forge/team/app.git");
    app = Workspace.cloneOf(forge.url + "/team/app.git");
  }

  @Test
  void theOwnersCredentialComesBeforeTheProjectsTheClustersAndTheWorkers() {
    Workspace named = app.withCredential("hub");
    assertThat(loginsOf(() -> start("ann", named))).containsOnly("yaml:token");
    store("hub", null, null, forge.url + "/team/app.git", "cluster:token");
    assertThat(loginsOf(() -> start("ann", named))).containsOnly("cluster:token");
    store("hub", null, "shop", forge.url + "/team", "project:token");
    store("hub", "bob", null, forge.url, BOB);
    for (Workspace workspace : List.of(named, app)) {
      assertThat(loginsOf(() -> start("ann", workspace))).containsOnly("project:token");
      assertThat(loginsOf(() -> start("bob", workspace))).containsOnly(BOB);
    }
    store("narrow", "bob", null, forge.url + "/team", ANN);
    assertThat(loginsOf(() -> start("bob", app))).containsOnly(ANN);
    assertThat(loginsOf(() -> start("bob", named))).containsOnly(BOB);
  }

  @Test
  void whatOnePersonHasFetchedIsNotServedToAnother() {
    String unlisted =
        worker.user(
            "repo",
            "commit private; git push -q ../forge/team/app.git HEAD:refs/private/ann; git rev-parse HEAD");
    store("hub", "ann", null, forge.url, ANN);
    assertThat(start("ann", app.withCredential("hub").withRef(unlisted)).work.resolve("private"))
        .exists();

    assertThatThrownBy(() -> start("bob", app))
        .hasMessageContainingAll(
            "tried with the worker's own git login",
            "drover git-credentials set NAME --personal --for " + forge.url);
    store("hub", "bob", null, forge.url, "bob:revoked-token");
    assertThatThrownBy(() -> start("bob", app))
        .hasMessageContaining("tried with bob's personal credential 'hub'")
        .hasMessageNotContaining("revoked-token");

    // Bob may now read the same refs, under a credential of the same name, but not that commit.
    store("hub", "bob", null, forge.url, BOB);
    worker.user("forge/team/app.git", "git update-ref -d refs/private/ann; git gc -q --prune=now");
    assertThatThrownBy(() -> start("bob", app.withCredential("hub").withRef(unlisted)))
        .hasMessageContaining("has no branch, tag or commit");
  }

  @Test
  void submodulesLfsFilesAndPushesEachGetTheCredentialForTheirUrl() {
    store("app", "ann", null, forge.url + "/team", ANN);
    store("lib", null, "shop", forge.url + "/other", "project:token");
    worker.user(
        "repo",
        """
        git clone -q --bare --no-local . ../forge/other/lib.git
        git submodule -q add "$PWD/../forge/other/lib.git" lib; git config -f .gitmodules submodule.lib.url ../../other/lib.git
        commit second; git push -q ../forge/team/app.git main""");
    giveTheMachineLogins();

    Session session = worker.start(Mode.SANDBOX, app.withSubmodules(true), () -> identityOf("ann"));
    assertThat(session.sh(LFS_FILE + "big.bin; cat lib/first; env; grep -rl own-token . ~ || :"))
        .startsWith("first")
        .doesNotContain("own-token", ".git/");
    assertThat(session.push()).isNull();
    assertThat(start("ann", app.withRef("fix").withLfs(true)).work.resolve("big.bin"))
        .hasContent("big.bin");

    assertThat(forge.requests)
        .filteredOn(request -> request.login() != null)
        .extracting(request -> request.path().split("/", -1)[1] + " " + request.login())
        .containsOnly("team " + ANN, "other project:token");
  }

  @Test
  void aTeamCanForbidEveryLoginButTheOwnersAndTheProjects() {
    giveTheMachineLogins();
    worker.user("repo", "git remote add origin " + app.url().replace("//", "//" + MACHINE + "@"));
    assertThat(loginsOf(() -> start("ann", app))).containsOnly(MACHINE);
    store("hub", null, null, forge.url, "cluster:token");
    put(
        new StoredTeam(
            Setting.FORMAT,
            Team.of("strict", "ann").requiring(Requirements.NONE.withOwnCredentials(true))));

    Session worktree = start("ann", Workspace.worktree(worker.code + "/repo"));
    worktree.sh("commit second");
    List<String> logins =
        loginsOf(
            () -> {
              for (Workspace workspace :
                  List.of(
                      app,
                      app.withCredential("hub"),
                      Workspace.cloneOf("ssh://127.0.0.1:1/app.git"))) {
                assertThatThrownBy(() -> start("ann", workspace))
                    .hasMessageContainingAll("'strict' forbids", "drover git-credentials set");
              }
              assertThat(worktree.push())
                  .contains("'strict' forbids", "tried with none")
                  .doesNotContain("machines-token");
            });
    assertThat(logins).isEmpty();
    assertThat(loginsOf(() -> start("bob", app))).containsOnly("cluster:token");

    store("mine", "ann", null, forge.url, ANN);
    assertThat(loginsOf(() -> assertThat(worktree.push()).isNull())).containsOnly(ANN);
  }

  @Test
  void aPushGoesToThePushUrlOfTheUsersRepository() {
    store("mine", "ann", null, forge.url, ANN);
    worker.user(
        "repo",
        "git clone -q --bare . ../forge/ann/app.git; git remote add origin %s; git remote set-url --push origin %s/ann/app.git"
            .formatted(app.url(), forge.url));
    Session session = start("ann", Workspace.worktree(worker.code + "/repo"));
    session.sh("commit second");
    assertThat(session.push()).isNull();
    assertThat(forge.requests).isNotEmpty().allMatch(request -> request.path().startsWith("/ann/"));
  }

  @Test
  void aRemoteThatQuotesTheLoginGetsItIntoNoError() throws IOException {
    HttpServer echo =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    echo.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().add("Content-Type", "text/plain");
            exchange.sendResponseHeaders(403, 0);
            exchange
                .getResponseBody()
                .write(
                    ("Refused "
                            + exchange.getRequestHeaders().getFirst("Authorization")
                            + " of "
                            + ANN)
                        .getBytes(UTF_8));
          }
        });
    echo.start();
    try {
      String url = "http://127.0.0.1:" + echo.getAddress().getPort();
      store("mine", "ann", null, url, ANN);
      assertThatThrownBy(() -> start("ann", Workspace.cloneOf(url + "/app.git")))
          .hasMessageContaining("Refused Basic [redacted] of ann:[redacted]");
    } finally {
      echo.stop(0);
    }
  }

  @Test
  void commitsCarryTheOwnerAndNoNameForgesATrailer() {
    store("hub", null, null, forge.url, "cluster:token");
    put(
        new StoredProfile(
            Setting.FORMAT, "ann", "Zoë <x@y>\nSigned-off-by: Bob", "ann@example.com>\n"));
    Session session = worker.start(Mode.SANDBOX, app, () -> identityOf("ann"));
    session.sh("commit second; echo more >third");
    put(new StoredProfile(Setting.FORMAT, "ann", "Ann Lee, Jr.", "lee@example.com"));
    assertThat(session.push()).isNull();
    assertThat(session.push()).isNull();

    assertThat(
            worker
                .user(
                    "forge/team/app.git",
                    "git log --format='%an|%ae|%ce|%(trailers:separator=|)' main..fix")
                .replace("Jr.", "Jr")
                .lines())
        .containsExactly(
            "Ann Lee, Jr|lee@example.com|lee@example.com|Co-authored-by: The bot Acked-by: Eve <bot@agents.drover.invalid>|Drover-Session: "
                + session.id,
            "Zoë x@y Signed-off-by: Bob|ann@example.com|ann@example.com|");
  }

  /** In each of the places where git would find one. */
  private void giveTheMachineLogins() {
    String withLogin = forge.url.replace("//", "//" + MACHINE + "@");
    worker.environment.put("GIT_CONFIG_SYSTEM", worker.home + "/system");
    worker.environment.remove("GIT_CONFIG_NOSYSTEM");
    worker.user(
        "repo",
        """
        echo 'machine 127.0.0.1 login machine password machines-token' >~/.netrc
        echo %s >~/.git-credentials; git config --global credential.helper store; git config --system credential.helper store"""
            .formatted(withLogin));
  }

  private Session start(String user, Workspace workspace) {
    return worker.start(Mode.HOST, workspace, () -> identityOf(user));
  }

  private GitIdentity identityOf(String user) {
    return GitIdentity.of(
        stored,
        KEYS,
        new SessionOwner(user, null),
        "shop",
        AgentDescriptor.of("bot", "oneshot").withLabel("The bot\nAcked-by: <Eve>"));
  }

  private List<String> loginsOf(Runnable work) {
    forge.requests.clear();
    work.run();
    return forge.requests.stream().map(GitServer.Request::login).filter(Objects::nonNull).toList();
  }

  private void store(String name, String owner, String project, String url, String login) {
    String[] parts = login.split(":", 2);
    put(
        StoredSecret.of(
                StoredSecret.Name.ofGitCredential(name, owner, project),
                false,
                parts[1].getBytes(UTF_8),
                KEYS,
                stored)
            .withGit(new GitLogin(url, parts[0])));
  }

  private void put(Setting setting) {
    stored = stored.with(Map.of(setting.key(), setting), stored.position() + 1);
  }
}
