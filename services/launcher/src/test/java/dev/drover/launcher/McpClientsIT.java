package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Drover's MCP server, used by the conformance kit, the official clients and real CLIs. Only the
 * model is a stub.
 */
@Tag("tools")
class McpClientsIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine = RealAgents.machine(directory, "  script: {protocol: oneshot, command: [sh]}\n");
    machine
        .exec(
            "sh",
            "-c",
            "git init -q && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first")
        .succeeds();
    server = machine.serve();
    machine.set("MCP_TOKEN", server.token);
    Offline.admit(machine, server);
  }

  private static Program cli(String name, String arguments) {
    return machine.exec("sh", "-c", "exec \"$HOME/bin/" + name + "\" " + arguments);
  }

  @Test
  void theConformanceKitPassesForAllThatDroverOffers() {
    String script = Offline.STUB.resolveSibling("mcp-conformance/run.mjs").toString();
    assertThat(machine.exec("node", script, server.url + "/mcp").succeeds())
        .contains("2026-07-28 server-stateless: ", "2025-11-25 server-initialize: ");
  }

  @ParameterizedTest
  @CsvSource({
    "2, 2026-07-28, stdio",
    "2, 2026-07-28, http",
    "1, 2025-11-25, stdio",
    "1, 2025-11-25, http",
    "2, 2025-06-18, http",
    "2, 2025-03-26, http"
  })
  void theOfficialClientDrivesAWholeTurn(String sdk, String revision, String transport) {
    String script = Offline.STUB.resolveSibling("mcp-client.mjs").toString();
    // On stdio, the repository is the directory that the client runs in.
    Program client =
        transport.equals("stdio")
            ? machine.exec("node", script, sdk, revision, transport, Machine.DROVER)
            : machine.exec(
                "node",
                script,
                sdk,
                revision,
                transport,
                server.url + "/mcp",
                machine.work.toString());
    JsonNode seen = Json.parseObject(client.succeeds().getBytes(UTF_8));

    assertThat(seen.path("faults")).isEmpty();
    assertThat(seen.path("revision").asText()).isEqualTo(revision);
    assertThat(seen.path("server").asText()).isEqualTo("drover");
    assertThat(seen.path("tools"))
        .map(JsonNode::asText)
        .containsExactly(
            "list_agents",
            "dispatch_task",
            "follow_task",
            "get_result",
            "get_diff",
            "list_tasks",
            "cancel_task");
    assertThat(seen.path("agents").findValuesAsText("id"))
        .contains("claude", "demo")
        .doesNotContain("echo");
    assertThat(seen.at("/dispatched/done").asBoolean(true)).isFalse();
    assertThat(seen.path("activity"))
        .map(JsonNode::asText)
        .doesNotHaveDuplicates()
        .containsSubsequence(
            "asked: Edit drover-demo.md",
            "answered: allow, by policy:allow",
            "file created: drover-demo.md");
    assertThat(seen.at("/result/status").asText()).isEqualTo("succeeded");
    assertThat(seen.at("/result/output").asText()).startsWith("Done: your prompt is in");
    assertThat(seen.path("diff").asText()).contains("+- naïve 🚀 over " + transport);
    machine.exec("git", "apply", "--check").type(seen.path("diff").asText()).succeeds();
    assertThat(seen.at("/tasks/0/id")).isEqualTo(seen.at("/dispatched/id"));
    assertThat(seen.at("/refusal/isError").asBoolean()).isTrue();
    assertThat(seen.at("/refusal/content/0/text").asText()).contains("Did you mean 'demo'?");
  }

  @Test
  void theErrorsOfTheCurrentRevisionPassThroughStdio() {
    String request =
        "{'jsonrpc':'2.0','id':%d,'method':'%s','params':{'name':'%s','_meta':{'io.modelcontextprotocol/protocolVersion':'%s','io.modelcontextprotocol/clientCapabilities':{}}}}\n"
            .replace('\'', '"');
    Program stdio =
        machine
            .drover("mcp")
            .type(request.formatted(1, "server/discover", "", "2099-01-01"))
            .type(request.formatted(2, "ping", "", "2026-07-28"))
            .type(request.formatted(3, "tools/call", "日本語\\n", "2026-07-28"));

    assertThat(stdio.succeeds().lines())
        .map(line -> Json.parseObject(line.getBytes(UTF_8)))
        .map(
            answer ->
                "%s %s %s"
                    .formatted(
                        answer.path("id"),
                        answer.at("/error/code"),
                        answer.at("/error/data/supported/0").asText("-")))
        .containsExactlyInAnyOrder("1 -32022 2026-07-28", "2 -32601 -", "3 -32602 -");
  }

  @Test
  void claudeCodeInASessionDelegatesToCodexAndGetsItsAnswer() {
    Watched parent = server.start(NewSession.of("claude").withDelegation(Delegation.USUAL));
    PromptId turn =
        parent.prompt(
            "CALL: mcp__delegation__dispatch_task {\"agent\": \"codex\", \"prompt\": \"hello\"}");
    InteractionRequested asked = parent.asked();
    assertThat(asked.title()).contains("dispatch_task");
    server.client.answer(parent.id, asked.id(), Answer.allow());

    String answer = parent.endOf(turn).text();
    List<SessionView> children =
        server.client.sessions(Map.of("parent", parent.id.value()).entrySet()).sessions();
    assertThat(children).extracting(SessionView::agent).containsExactly("codex");
    assertThat(answer)
        .contains(
            "The tool said: ",
            children.get(0).id().value(),
            "\"succeeded\"",
            "Hello from the stub");
    assertThat(parent.toString() + Offline.requestsOf(machine) + server.process.err())
        .doesNotContain("drs_");
    parent.stop();
  }

  @Test
  void connectHasClaudeCodeAddTheServerWhichThenAnswersIt() {
    // It starts no server from a folder that its user has not trusted.
    Machine.write(
        machine.home.resolve(".claude.json"),
        Json.text(
            Map.of(
                "projects",
                Map.of(machine.work.toString(), Map.of("hasTrustDialogAccepted", true)))));
    cli("claude", "mcp add --scope=user drover -- outdated").succeeds();
    machine.drover("connect", "claude", "--write").succeeds();

    assertThat(cli("claude", "mcp get drover").succeeds())
        .contains("Command: " + Machine.DROVER, "Connected");
    assertThat(machine.home.resolve(".claude.json")).content().doesNotContain(server.token);
    cli("claude", "mcp remove --scope=user drover").succeeds();
  }

  @Test
  void connectPrintsWhatCodexWritesAndItsSessionsStillRun() {
    String printed = machine.drover("connect", "codex").succeeds();
    Path file = machine.home.resolve(".codex/config.toml");
    assertThat(file).content().doesNotContain("mcp_servers");

    machine.drover("connect", "codex", "--write").succeeds();
    assertThat(file).content().containsIgnoringWhitespaces(printed).contains("model_provider");
    // Codex fails if a session's server has the name of one in that file.
    assertThat(server.answer(NewSession.of("codex").withDelegation(Delegation.USUAL), "hello"))
        .startsWith("Hello");
    cli("codex", "mcp remove drover").succeeds();
  }

  @Test
  void aSessionThatMayNotDelegateDoesNotGetItsUsersToken() {
    // Without the variable that marks an agent's processes, as Codex starts a server.
    String script =
        "env -u DROVER_PROCESS_MARK '%s' mcp 2>&1 </dev/null || true".formatted(Machine.DROVER);
    assertThat(server.answer(NewSession.of("script"), script))
        .contains("does not use your own token");
  }

  @Test
  void connectSaysWhatItCannotDo() {
    assertThat(machine.drover("connect", "demo").refusal(2))
        .contains("Choose one of claude, codex");
    assertThat(machine.drover("connect", "goose", "--write").refusal(1))
        .contains("edit ~/.config/goose/config.yaml");
  }
}
