package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Certificate;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.AgentReach;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Project;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The real CLIs in bubblewrap, behind the egress proxy. The server and the model stub share a
 * network that has only loopback, where the stub also plays the company's proxy and the providers
 * behind it.
 */
@Tag("tools")
class HeldKeysIT {
  /** Prints the kinds of key that it finds, and is written so that it does not find itself. */
  private static final String SEARCH =
      "{ env; cat /proc/*/environ /proc/*/cmdline; grep -rah '' ~ .; } 2>/dev/null"
          + " | grep -aoE 'real-[k]ey|drs[_][0-9a-z]{8}|stub-[r]efresh|drover-[p]laceholder-[0-9a-z]{8}'"
          + " | sed -E 's/-[0-9a-z]{8}$//' | sort -u | tr '\\n' , | sed 's/.*/found=&end/'";

  private static final String ONLY_PLACEHOLDERS = "found=drover-placeholder,end";

  private static final String CONFIGURATION =
      """
      sandbox:
        kind: bubblewrap
        egress: {allow: ["127.0.0.1:8080"], proxy: "ROOT", caFile: stub.pem}
      agents:
        claude-key:
          type: claude
          env: {LLM_API_KEY: real-key-of-claude}
        codex-key:
          type: codex
          env: {LLM_API_KEY: real-key-of-codex}
        gemini-key:
          type: gemini
          env: {LLM_API_KEY: real-key-of-gemini, LLM_BASE_URL: "ROOT", LLM_MODEL: gemini-2.5-pro, GEMINI_CLI_TRUST_WORKSPACE: true}
        opencode-key:
          type: opencode
          env:
            LLM_API_KEY: real-key-of-opencode
            LLM_BASE_URL: https://models.example.com/v1
            OPENCODE_CONFIG_CONTENT: >-
              {"model": "stub/stub-model", "enabled_providers": ["stub"],
               "provider": {"stub": {"npm": "@ai-sdk/openai-compatible", "models": {"stub-model": {}},
                 "options": {"baseURL": "https://models.example.com/v1", "apiKey": "real-key-of-opencode"}}}}
        claude-plan:
          type: claude
          auth: {mode: device-code, login: [sign-in]}
        codex-plan:
          type: codex
          env: {HOME: "OWN"}
        shell:
          protocol: oneshot
          command: [sh]
          env: {BOT_KEY: real-key-of-the-bot}
          providers: [{keys: [BOT_KEY], hosts: [models.example.com]}]
        careless: {protocol: oneshot, command: [sh], env: {BOT_KEY: real-key-of-the-bot}}
        walled-off:
          type: claude
          env: {LLM_API_KEY: real-key-of-claude, LLM_BASE_URL: "http://127.0.0.1:8081"}
      """;

  @AutoClose private static Machine machine;
  private static Server server;
  private static Path codexSignIn;

  @BeforeAll
  static void serve(@TempDir Path directory) throws IOException {
    machine = new Machine(directory);
    Certificate stub =
        Certificate.make(
            machine,
            "dns:api.anthropic.com,dns:platform.claude.com,dns:api.openai.com,dns:auth.openai.com,dns:chatgpt.com,dns:models.example.com",
            "-1d");
    Machine.write(machine.data.resolve("stub.pem"), stub.pem());
    Path own = directory.resolve("own");
    codexSignIn =
        Machine.write(
            own.resolve(".codex/auth.json"),
            """
        {"OPENAI_API_KEY": null, "last_refresh": "2020-01-01T00:00:00Z",
         "tokens": {"id_token": "real-key-expired-id", "access_token": "real-key-expired-access",
                    "refresh_token": "real-key-first-refresh", "account_id": "stub"}}""");
    machine
        .configure(
            CONFIGURATION.replace("\"ROOT", "\"" + Offline.URL).replace("OWN", own.toString()))
        .install(
            "sign-in",
            """
            mkdir ~/.claude && cat >~/.claude/.credentials.json <<END
            {"claudeAiOauth": {"accessToken": "real-key-expired-access", "refreshToken": "real-key-first-refresh",
             "expiresAt": 1000, "scopes": ["user:inference", "user:profile"]}}
            END""");
    for (String program : List.of("claude", "codex", "gemini", "opencode")) {
      Files.createSymbolicLink(
          machine.home.resolve("bin").resolve(program), Offline.CLIS.resolve(program).toRealPath());
    }
    Path pem = Machine.write(directory.resolve("stub-key.pem"), stub.key() + stub.pem());
    server = new Offline(machine, pem.toString()).serve();
    server.agent("shell", AgentView::ready);
  }

  /** Has the agent search its sandbox, with nothing refused on the way. */
  private static void searchesInVain(String agent) {
    Watched session = server.start(NewSession.of(agent).withApprovals("allow"));
    TurnCompleted turn = session.turn("RUN: " + SEARCH);
    assertThat(turn.status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(turn.text()).as("%s", session).contains(ONLY_PLACEHOLDERS);
    // opencode fetches a package for its plugins, and has no switch for that.
    assertThat(session.all(NetworkDenied.class))
        .allMatch(
            denial -> agent.startsWith("opencode") && denial.host().equals("registry.npmjs.org"));
    session.stop();
  }

  private static List<JsonNode> requestsTo(String origin, String path) {
    return Offline.requestsOf(machine)
        .lines()
        .<JsonNode>map(line -> Json.parseObject(line.getBytes(UTF_8)))
        .filter(
            request ->
                request.path("origin").asText().equals(origin)
                    && request.path("url").asText().contains(path))
        .toList();
  }

  private static List<String> credentialsAt(String origin, String path) {
    return requestsTo(origin, path).stream()
        .map(request -> request.path("credential").asText())
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "claude-key, https://api.anthropic.com, /messages, real-key-of-claude",
    "codex-key, https://api.openai.com, /responses, Bearer real-key-of-codex",
    "gemini-key, http://127.0.0.1:8080, GenerateContent, real-key-of-gemini",
    "opencode-key, https://models.example.com, /chat/completions, Bearer real-key-of-opencode"
  })
  void theModelGetsTheKeyThatTheAgentCannotFind(
      String agent, String origin, String path, String credential) {
    searchesInVain(agent);

    assertThat(credentialsAt(origin, path))
        .contains(credential)
        .noneMatch(sent -> sent.contains("placeholder"));
    assertThat(requestsTo(origin, path))
        .anyMatch(request -> request.toString().contains("as on CONNECT"));
    assertThat(server.agent(agent, AgentView::ready).features()).contains("metering");
  }

  @Test
  void theSameSearchFindsAKeyThatHasNoHostAndTheWorkerSaysSo() {
    assertThat(server.answer(NewSession.of("careless"), SEARCH)).isEqualTo("found=real-key,end");
    assertThat(server.answer(NewSession.of("shell"), SEARCH)).isEqualTo(ONLY_PLACEHOLDERS);
    assertThat(requireNonNull(server.client.workers().get(0).reach()).agents())
        .contains(
            new AgentReach("shell", List.of("models.example.com"), List.of("BOT_KEY"), List.of()),
            new AgentReach("careless", List.of(), List.of(), List.of("BOT_KEY")));
    assertThat(server.agent("careless", AgentView::ready).features()).doesNotContain("metering");
  }

  @Test
  void aProjectsSecretAndTheDelegationTokenWorkAsPlaceholders() {
    server.client.projects().save(Json.read("{\"id\": \"shop\"}".getBytes(UTF_8), Project.class));
    server
        .client
        .secrets()
        .set(
            NewSecret.ofProject("shop", "SHOP_TOKEN", "real-key-of-the-shop")
                .withHosts(List.of("api.openai.com")));

    String said =
        server.answer(
            NewSession.of("shell").withProject("shop").withDelegation(new Delegation(1, null)),
            """
        curl -fsS -o /dev/null -H "Authorization: Bearer $SHOP_TOKEN" https://api.openai.com/shop/models
        curl -sS -o /dev/null -w '%{http_code}\\n' -H "Authorization: Bearer $DROVER_TOKEN" "$DROVER_URL/v1/agents"
        """
                + SEARCH);

    assertThat(said.lines()).containsExactly("200", ONLY_PLACEHOLDERS);
    assertThat(credentialsAt("https://api.openai.com", "/shop/"))
        .containsExactly("Bearer real-key-of-the-shop");
  }

  @Test
  void claudesStoredSignInIsRefreshedOutsideTheSandboxAndStored() {
    Login login = server.client.setup().login("claude-plan", new NewLogin(null, null));
    Eventually.holds(
        login::toString,
        () -> server.client.setup().loginStatus(login.id()).state() == Login.State.SUCCEEDED);
    server.agent("claude-plan", AgentView::ready);
    Instant signedIn = server.client.secrets().list("claude-plan", null).get(0).updatedAt();

    searchesInVain("claude-plan");

    assertThat(credentialsAt("https://api.anthropic.com", "/messages"))
        .contains("Bearer real-key-refreshed-access")
        .doesNotContain("Bearer real-key-expired-access");
    assertThat(requestsTo("https://platform.claude.com", "/oauth/token"))
        .map(request -> request.at("/body/refresh_token").asText())
        .containsExactly("real-key-first-refresh");
    assertThat(server.client.secrets().list("claude-plan", null))
        .singleElement()
        .matches(secret -> secret.updatedAt().isAfter(signedIn));
  }

  @Test
  void theUsersOwnCodexSignInIsRefreshedOutsideTheSandboxAndGivenBack() {
    searchesInVain("codex-plan");

    JsonNode tokens = Json.parseObject(Disk.read(codexSignIn)).path("tokens");
    assertThat(tokens.path("refresh_token").asText()).isEqualTo("stub-refresh-token");
    assertThat(credentialsAt("https://chatgpt.com", "/responses"))
        .containsOnly("Bearer " + tokens.path("access_token").asText());
    assertThat(requestsTo("https://auth.openai.com", "/oauth/token")).hasSize(1);
  }

  @Test
  void anAgentThatIsSignedInOnlyByItsUsersSettingsIsToldOfTheSandbox() {
    Machine.write(
        machine.home.resolve(".claude/settings.json"),
        "{\"env\": {\"ANTHROPIC_API_KEY\": \"in-the-settings\"}}");

    server.client.setup().refresh("claude", null);

    assertThat(server.agent("claude", agent -> !agent.ready()).reason())
        .contains(
            "not signed in",
            "bubblewrap sandbox",
            "user's own settings",
            "drover agents login claude");
  }

  @Test
  void anAgentWhoseModelIsAtAnUnlistedPrivateAddressIsNotReady() {
    assertThat(server.agent("walled-off", agent -> !agent.ready()).reason())
        .contains("Add \"127.0.0.1:8081\" to sandbox.egress.allow");
  }
}
