package dev.drover.launcher.git;

import static dev.drover.launcher.rig.GitHubAppServer.APP_ID;
import static dev.drover.launcher.rig.GitHubAppServer.TOKEN_PREFIX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.rig.GitHubAppServer;
import dev.drover.launcher.rig.GitServer;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A GitHub App's key, from the command line to a push. Git and its http server are real, and admit
 * only the tokens that a mock of GitHub's API has made.
 */
@Tag("tools")
class GitHubAppIT {
  private static final String PLAIN_TOKEN = "plain-stored-token";

  @AutoClose private static Machine machine;
  @AutoClose private static GitServer git;
  @AutoClose private static GitHubAppServer github;
  private static Server server;
  private static Path repositories;

  @BeforeAll
  static void serve(@TempDir Path directory) throws Exception {
    machine =
        new Machine(directory)
            .configure("agents: {shell: {protocol: oneshot, command: [sh, -c, 'tail -n 1 | sh']}}");
    repositories = directory.resolve("forge");
    git = new GitServer(repositories, "nobody:nothing");
    github =
        new GitHubAppServer(
            InstantSource.system(), token -> git.alsoAdmit("x-access-token:" + token));
    sh(
        """
        git() { command git -c user.name=T -c user.email=t@example.com -c protocol.file.allow=always "$@"; }
        mkdir -p '%s/acme'; cd '%<s/acme'
        git init -qb main seed; git -C seed commit -q --allow-empty -m first; git clone -q --bare seed lib.git
        cd seed; git submodule -q add "$PWD/../lib.git" lib; git config -f .gitmodules submodule.lib.url ../lib.git
        git commit -qam second; git clone -q --bare . ../shop.git"""
            .formatted(repositories));
    server = machine.serve();
    server.agent("shell", AgentView::ready);

    Path key = Machine.write(directory.resolve("app.pem"), github.pem().replace("\n", "\r\n"));
    machine
        .drover(
            "git-credentials",
            "set",
            "hub",
            "--for=" + git.url + "/acme",
            "--app=" + APP_ID,
            "--key=" + key,
            "--forge-api=" + github.url)
        .succeeds();
    sh("rm '%s'".formatted(key));
    server
        .client
        .secrets()
        .set(NewSecret.ofGit(null, "plain", new GitLogin(git.url + "/other", null), PLAIN_TOKEN));
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", "bubblewrap"})
  void eachRepositoryGetsItsOwnTokenAndTheAgentGetsNone(String sandbox) {
    Watched session =
        server.start(
            Json.with(NewSession.of("shell"), "sandbox", sandbox)
                .withWorkspace(Workspace.cloneOf(git.url + "/acme/shop.git").withSubmodules(true)));
    session.turn("echo work >file");
    server.client.publish(session.id, new Publication(sandbox, "Add a file", true));

    assertThat(sh("git -C '%s/acme/shop.git' show %s:file".formatted(repositories, sandbox)))
        .isEqualTo("work");
    assertThat(git.requests)
        .filteredOn(request -> request.login() != null)
        .extracting(
            request ->
                request.path().replaceFirst("\\.git/.*", "")
                    + " with a token for "
                    + github.tokens.get(request.login().split(":", 2)[1]))
        .containsOnly(
            "/acme/shop with a token for acme/shop", "/acme/lib with a token for acme/lib");

    // The agent shows all backwards, so that no redaction could hide a find.
    String seen =
        new StringBuilder(
                session
                    .turn(
                        "{ env; git config -l; git -C lib config -l; grep -rahE '%s' . ~; echo done; } 2>&1 | tr -d '\\n' | rev"
                            .formatted("ghs[_]|plain[-]stored|PRIVATE[ ]KEY|eC1hY2Nlc3M[t]"))
                    .text())
            .reverse()
            .toString();
    assertThat(seen.strip()).contains("PATH=", "remote.origin.url=").endsWith("done");
    assertThat(seen + session.events() + server.process)
        .doesNotContain(TOKEN_PREFIX, PLAIN_TOKEN, "PRIVATE KEY", "eC1hY2Nlc3Mt");
  }

  @Test
  void aRepositoryWithoutTheAppIsRefusedAtOnce() {
    assertThatThrownBy(
            () ->
                server.start(
                    NewSession.of("shell")
                        .withWorkspace(Workspace.cloneOf(git.url + "/acme/secret.git"))))
        .hasMessageContaining("Install the App on acme/secret");
  }

  @Test
  void theListNamesTheForgeAndTheApp() {
    assertThat(machine.drover("git-credentials").succeeds())
        .containsPattern("hub +the cluster +\\S+/acme +github +App 4242")
        .containsPattern("plain +the cluster +\\S+/other +- +x-access-token");
  }

  private static String sh(String script) {
    return machine.exec("sh", "-ec", script).succeeds().strip();
  }
}
