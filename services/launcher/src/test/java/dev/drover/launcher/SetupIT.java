package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Haystack;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewAgent;
import dev.drover.model.api.NewLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Discovery, secrets, sign-ins and projects, with shell scripts for agents. Each runs its prompt.
 */
@Tag("slow")
class SetupIT {
  private static final String SECRET = "planted-" + Ids.random();
  @AutoClose private static Machine machine;
  private static Path everything;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    everything = directory;
    machine =
        new Machine(directory)
            .configure(
                """
            discovery: {timeout: 5s}
            agents:
              shell: &shell {protocol: oneshot, command: [sh]}
              other: *shell
              keyed: {<<: *shell, auth: {mode: api-key, keys: [KEYED_KEY]}}
              device: {<<: *shell, auth: {mode: device-code, login: [sign-in, device]}, profile: {credentials: .bot/auth.json}}
              paste: {<<: *shell, auth: {mode: paste-code, login: [sign-in, paste]}, profile: {credentials: .bot/auth.json}}
              reader:
                <<: *shell
                scopes: project
                auth: {mode: external}
                profile: {instructions: .reader/NOTES.md, skills: .reader/skills, credentials: .reader/auth.json}
              probed: &acp {protocol: acp, command: [acp-bot], settings: {modelsClosed: true}}
              hanging: *acp
            """)
            .install(
                "sign-in",
                """
            echo "Open https://example.com/$1 now."
            if [ $1 = device ]; then
              echo "Enter ABCD-1234 there."
              until read -r code 2>/dev/null <"%s"; do sleep 0.05; done
            else
              read -r code
            fi
            [ "$code" != wrong ] || { echo "The code is not valid."; exit 1; }
            mkdir ~/.bot && echo "{\\"token\\": \\"$code\\"}" >~/.bot/auth.json
            """
                    .formatted(directory.resolve("home/browser")))
            .install(
                "acp-bot",
                """
            eval "$BEFORE"
            while read -r line; do
              id=$(echo "$line" | sed -n 's/.*"id":\\([0-9]*\\).*/\\1/p')
              case $line in
                *'"initialize"'*) result='{"protocolVersion":1,"agentInfo":{"version":"1.2.3"}}' ;;
                *) result='{"sessionId":"s","models":{"currentModelId":"small","availableModels":[{"modelId":"small"},{"modelId":"'${BIG_MODEL:-big}'"}]}}' ;;
              esac
              echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
            done
            """);
    server = machine.serve();
  }

  private static void set(String agent, String name, String value) {
    server.client.secrets().set(NewSecret.ofAgent(agent, name, value));
  }

  private static String sh(String agent, String script) {
    return server.answer(NewSession.of(agent), script);
  }

  private static Login await(Login login, Predicate<Login> wanted) {
    return Eventually.patiently()
        .until(() -> server.client.setup().loginStatus(login.id()), wanted);
  }

  @Test
  void aServerThatDoesNotConfineSaysSo() {
    assertThat(machine.drover("up", "--confine").refusal(1))
        .contains("was started without --confine");

    String held =
        server
            .client
            .secrets()
            .set(NewSecret.ofAgent("other", "HELD", "a-held-value").withHosts(List.of("a.invalid")))
            .id();
    try {
      assertThatThrownBy(() -> server.start("other")).hasMessageContaining("Set sandbox.egress");
    } finally {
      server.client.secrets().remove(held);
    }
    assertThat(sh("other", "echo fine")).isEqualTo("fine");
  }

  @Test
  void aPlantedSecretReachesOnlyItsAgentAndIsInNoTopicLogBlobOrReply() {
    assertThat(
            machine
                .drover("agents", "env", "shell", "--set", "PLANTED")
                .type(SECRET + "\n")
                .succeeds())
        .containsPattern("PLANTED +\\*+");
    assertThat(machine.drover("agents", "env", "shell", "--set", "PLANTED", SECRET).refusal(2))
        .doesNotContain(SECRET);
    String control = "control-" + Ids.random();
    Watched session = server.start("shell");
    TurnCompleted turn =
        session.turn(
            """
        echo "$PLANTED %1$s" | tee leak.txt; echo $PLANTED >&2; echo ${#PLANTED}
        echo $PLANTED | fold -w 12 | while read -r part; do printf %%s $part; sleep 0.1; done
        yes $PLANTED | head -n 40000 >big.txt"""
                .formatted(control));

    assertThat(turn.text())
        .isEqualTo("[redacted] %s\n%d\n[redacted]".formatted(control, SECRET.length()));
    assertThat(sh("other", "echo \"<$PLANTED>\"")).isEqualTo("<>");
    assertThat(server.client.file(session.id, "leak.txt").text())
        .startsWith("REDACTED")
        .contains(control);
    assertThat(server.client.file(session.id, "big.txt").content()).isNotNull();
    assertThat(new String(server.client.diff(session.id), UTF_8))
        .contains(control)
        .doesNotContain(SECRET);
    assertThat(server.get("/v1/secrets").json().toString())
        .contains("PLANTED")
        .doesNotContain(SECRET);
    assertThat(Haystack.find(control, everything))
        .as("where the search can see")
        .anyMatch(file -> file.contains("drover.events"))
        .anyMatch(file -> file.endsWith(".zip"));
    assertThat(Haystack.find(SECRET, everything))
        .allMatch(file -> file.contains(session.id + "/work/"));

    Disk.delete(machine.data.resolve("worker/sessions").resolve(session.id.value()));
    server.client.file(session.id, "");
    assertThat(machine.data.resolve("worker/sessions/" + session.id + "/work/leak.txt"))
        .as("restored from the checkpoint")
        .hasContent(SECRET + " " + control);

    set("shell", "PLANTED", "short");
    assertThat(session.turn("echo $PLANTED").text()).isEqualTo("short\n");
  }

  @Test
  void aChangedSettingIsProbedAndPushedAndAGarbledAnswerLeavesTheLastGoodOne() {
    NewSession huge = NewSession.of("probed").withModel("bigg");
    assertThat(server.agent("probed", agent -> true).source()).isEqualTo("fallback");
    server.client.create(huge);
    assertThat(machine.drover("agents", "refresh", "probed").succeeds()).contains("1.2.3");
    assertThatThrownBy(() -> server.client.create(huge))
        .hasMessageEndingWith("Did you mean 'big'? It has: small, big.");

    try (Frames socket = server.socket()) {
      socket.ask("watchAgents", "");
      set("probed", "BIG_MODEL", "bigg");
      socket.first(
          frame -> frame.path("op").asText().equals("agents") && frame.toString().contains("bigg"));
    }
    server.client.create(huge);

    set("probed", "API_TOKEN", SECRET);
    set(
        "probed",
        "BEFORE",
        "head -c 9999 /dev/urandom; echo '{\"id\":1,'; echo no $API_TOKEN >&2; exit 3");
    AgentView garbled = server.agent("probed", agent -> agent.probeError() != null);
    assertThat(garbled.probeError()).endsWith("no [redacted]");
    assertThat(garbled)
        .extracting(AgentView::ready, AgentView::source, agent -> agent.abilities().version())
        .containsExactly(true, "cached", "1.2.3");
    server.client.create(NewSession.of("probed").withModel("any, as the list is not live"));
  }

  @Test
  void aHangingProbeDelaysNoSessionAndNoOtherProbe() throws IOException {
    Path pid = machine.home.resolve("hanging.pid");
    set("hanging", "BEFORE", "echo $$ >'" + pid + "'; trap '' TERM; exec sleep 600");
    server.client.createAgent(new NewAgent("healthy", "hanging", null, Map.of("BEFORE", ":")));
    CompletableFuture<AgentView> hanging =
        CompletableFuture.supplyAsync(() -> server.client.setup().refresh("hanging", null));
    Eventually.patiently().until(() -> pid.toFile().length() > 0);

    assertThat(sh("other", "echo served")).isEqualTo("served");
    assertThat(server.client.setup().refresh("healthy", null).source()).isEqualTo("live");
    assertThat(hanging.join())
        .extracting(AgentView::source, AgentView::probeError)
        .containsExactly("fallback", "It did not answer within 5s.");
    assertThat(Program.isRunning(Long.parseLong(Files.readString(pid).strip()))).isFalse();
  }

  @Test
  void anApiKeyMakesAnAgentReadyOverTheWebSocket() {
    assertThat(server.post("/v1/sessions", "{'agent': 'keyed'}"))
        .satisfies(
            refused -> assertThat(refused.problem()).isEqualTo("409 agent_not_ready"),
            refused ->
                assertThat(refused.text("detail"))
                    .endsWith("Run: drover agents env keyed --set KEYED_KEY"));
    assertThat(machine.drover("doctor").finish().out())
        .contains("drover agents env keyed --set KEYED_KEY");
    try (Frames socket = server.socket()) {
      JsonNode asked = socket.ask("login", "'agent': 'keyed'").path("result");
      assertThat(asked.path("state").asText()).isEqualTo("input");
      assertThat(
              socket
                  .ask(
                      "loginInput",
                      "'login': '%s', 'input': '%s'",
                      asked.path("id").asText(),
                      SECRET)
                  .at("/result/state")
                  .asText())
          .isEqualTo("succeeded");
    }
    assertThat(sh("keyed", "echo $KEYED_KEY")).isEqualTo("[redacted]");
    server.client.setup().logout("keyed");
    assertThat(server.post("/v1/sessions", "{'agent': 'keyed'}").problem())
        .isEqualTo("409 agent_not_ready");
  }

  @Test
  void aPastedCodeSignsInFromTheCommandLineAndAWrongOneSaysWhy() {
    Program wrong = machine.drover("agents", "login", "paste").type("wrong\n").finish();
    assertThat(wrong.exitCode()).isEqualTo(1);
    assertThat(wrong.out() + wrong.err())
        .contains("https://example.com/paste", "The code is not valid.");

    String code = "pasted-" + Ids.random();
    machine.drover("agents", "login", "paste").type(code + "\n").succeeds();
    assertThat(sh("paste", "cat ~/.bot/auth.json")).isEqualTo("{\"token\": \"[redacted]\"}");
    assertThat(Haystack.find(code, everything))
        .containsExactly("home/.drover/worker/homes/agents/paste/home/.bot/auth.json");
    assertThat(sh("other", "ls ~/.bot || echo none")).isEqualTo("none");

    server.client.setup().logout("paste");
    Eventually.patiently()
        .until(() -> Haystack.find(code, machine.data.resolve("worker")).isEmpty());
  }

  @Test
  void aRefreshedCredentialIsCollectedAndAnOlderOneNeverReplacesIt() {
    Login login =
        await(
            server.client.setup().login("device", new NewLogin(null, null)),
            step -> step.code() != null);
    assertThat(login)
        .extracting(Login::state, Login::url, Login::code)
        .containsExactly(Login.State.WAITING, "https://example.com/device", "ABCD-1234");
    Machine.write(machine.home.resolve("browser"), "first\n");
    await(login, step -> step.state() == Login.State.SUCCEEDED);

    // A project has a home of its own, as another worker would.
    server.post("/v1/projects", "{'id': 'elsewhere'}");
    Watched slow = server.start(NewSession.of("device").withProject("elsewhere"));
    PromptId early =
        slow.prompt(
            "echo '{\"token\": \"older\"}' >~/.bot/auth.json; echo refreshed; until [ -e '%s' ]; do sleep 0.05; done"
                .formatted(machine.home.resolve("go")));
    slow.awaitPrinted("refreshed");
    assertThat(
            sh("device", "cat ~/.bot/auth.json; echo '{\"token\": \"newer\"}' >~/.bot/auth.json"))
        .contains("first");
    Machine.write(machine.home.resolve("go"), "");
    slow.endOf(early);

    assertThat(slow.turn("cat ~/.bot/auth.json").text()).contains("newer");
    assertThat(sh("device", "cat ~/.bot/auth.json")).contains("newer");
  }

  @Test
  void aProjectProvisionsItsAgentBeforeEachTurnAndLeavesTheUsersFilesAlone() {
    Path notes = Machine.write(machine.home.resolve(".reader/NOTES.md"), "Mine.\n");
    Path login = Machine.write(machine.home.resolve(".reader/auth.json"), "{\"token\": \"own\"}");
    Machine.write(machine.work.resolve("rules.md"), "Ours.\n");
    Machine.write(machine.work.resolve("review/SKILL.md"), "Review well.\n");
    machine
        .drover(
            "projects",
            "create",
            "shop",
            "--dir=.",
            "--instructions=rules.md",
            "--skill=review",
            "--mcp=docs=https://example.com/mcp")
        .succeeds();
    assertThat(server.post("/v1/sessions", "{'agent': 'reader'}").problem())
        .isEqualTo("400 wrong_scope");
    assertThat(server.post("/v1/sessions", "{'agent': 'reader', 'project': 'nil'}").problem())
        .isEqualTo("404 project_not_found");

    Watched session = server.start(NewSession.of("reader").withProject("shop"));
    String read = "ls; cat ~/.reader/NOTES.md ~/.reader/skills/review/SKILL.md ~/.reader/auth.json";
    String provisioned = "review\nrules.md\nMine.\n\nOurs.\nReview well.\n";
    assertThat(
            session
                .turn(
                    read
                        + "; cd ~/.reader; rm -r skills; echo junk >NOTES.md; echo '{\"token\": 2}' >new; mv new auth.json")
                .text())
        .isEqualTo(provisioned + "{\"token\": \"own\"}");
    assertThat(session.turn(read).text()).isEqualTo(provisioned + "{\"token\": 2}\n");
    assertThat(notes).hasContent("Mine.");
    assertThat(login).as("the user's sign-in, refreshed").hasContent("{\"token\": 2}");
    assertThat(session.first(Notice.class).text()).contains("no place for a project's MCP servers");

    server.client.projects().remove("shop");
    assertThat(session.turn(read).error().code()).isEqualTo("project_not_found");
    Eventually.patiently()
        .until(() -> Files.notExists(machine.data.resolve("worker/homes/projects/shop")));
    assertThat(notes).hasContent("Mine.");
  }

  @Test
  void badInputIsRefusedWithItsCause() {
    Map.of(
            "/v1/projects {'id': 'p', 'skills': [{'name': 's', 'files': {'SKILL.md': '', '../x': ''}}]}",
                "no path of a file inside",
            "/v1/projects {'id': 'p', 'mcpServers': {'m': {'command': ['m'], 'env': {'TOKEN': 'abc'}}}}",
                "looks like a secret",
            "/v1/projects {'id': '../p'}", "A project's id",
            "/v1/secrets {'agent': 'other', 'name': 'HOME', 'value': 'x'}", "Drover's to set",
            "/v1/secrets {'agent': 'othre', 'name': 'A', 'value': 'x'}", "Did you mean 'other'",
            "/v1/agents/codex/install {'version': '--force'}", "such as 1.2.3",
            "/v1/agents/other/install {}", "no package for 'other'",
            "/v1/agents/other/login {'mode': 'device-code'}", "signs in by: none",
            "/v1/logins/device.device-code.0.local {'input': 'x'}", "Begin another")
        .forEach(
            (request, cause) ->
                assertThat(
                        server
                            .post(request.split(" ", 2)[0], request.split(" ", 2)[1])
                            .text("detail"))
                    .contains(cause));
  }
}
