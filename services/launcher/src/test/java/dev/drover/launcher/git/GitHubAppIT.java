package dev.drover.launcher.git;

import static dev.drover.launcher.rig.GitHubAppServer.APP_ID;
import static dev.drover.launcher.rig.GitHubAppServer.TOKEN_PREFIX;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GitHubAppServer;
import dev.drover.launcher.rig.GitHubAppServer.Answer;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A GitHub App's key, from the command line to a push and a comment. Git and its http server are
 * real, and admit only the tokens that a mock of GitHub's API has made.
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
    assertThat(
            session
                .turn("test -e '%s/token' && echo sees || echo blind".formatted(machine.data))
                .text()
                .strip())
        .isEqualTo(sandbox.equals("host") ? "sees" : "blind");
    assertThat(seen.strip()).contains("PATH=", "remote.origin.url=").endsWith("done");
    assertThat(seen + session.events() + server.process)
        .doesNotContain(TOKEN_PREFIX, PLAIN_TOKEN, "PRIVATE KEY", "eC1hY2Nlc3Mt");
  }

  @Test
  void theGatewayAsksWhoMayWriteAndRepliesAsTheApp() {
    String bot = "{'id':9,'login':'acme-drover[bot]'}";
    String comments = "/repos/acme/shop/issues/1/comments";
    github.routes.putAll(
        Map.of(
            "GET /repos/acme/shop/collaborators/ann/permission",
            new Answer(200, "{'permission':'write','user':{'id':1,'login':'ann'}}"),
            "GET /users/acme-drover[bot]",
            new Answer(200, bot),
            "GET " + comments,
            new Answer(200, "[]"),
            "POST " + comments,
            new Answer(201, "{'id':1,'created_at':'2030-01-01T00:00:00Z','user':" + bot + "}")));
    String secret =
        server
            .post(
                "/v1/automations",
                "{'id':'greet','trigger':{'kind':'github'},'reply':true,'task':{'agent':'shell','payload':'echo hello'}}")
            .text("secret");

    Map<String, JsonNode> runs = new HashMap<>();
    for (String repository : List.of("shop", "secret")) {
      String event =
          "{'action':'opened','issue':{'number':1},'sender':{'id':1,'login':'ann'},'repository':{'html_url':'%s/acme/%s'}}"
              .formatted(git.url, repository)
              .replace('\'', '"');
      String signature =
          "sha256=" + Hashing.hmacSha256(secret.getBytes(UTF_8)).hashString(event, UTF_8);
      String run =
          server.post("/v1/hooks/greet", event, "X-Hub-Signature-256", signature).text("id");
      runs.put(
          repository,
          Eventually.patiently()
              .until(
                  () -> server.get("/v1/automations/greet/runs/" + run).json(),
                  view -> view.has("endedAt")));
    }

    assertThat(runs.get("shop").path("status").asText()).as("%s", runs).isEqualTo("succeeded");
    assertThat(github.requests).containsAll(github.routes.keySet());
    assertThat(runs.get("secret").path("reason").asText())
        .contains("Install the App on acme/secret");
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
        .containsPattern("hub +the cluster +\\S+/acme +App 4242 +\\S+ +github")
        .containsPattern("plain +the cluster +\\S+/other +x-access-token +\\S+ +-");
  }

  private static String sh(String script) {
    return machine.exec("sh", "-ec", script).succeeds().strip();
  }
}
