package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Schemas;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code drover agents check}, on every built-in agent that needs more than a shell. */
@Tag("tools")
class AgentsCheckIT {
  @AutoClose private static Machine machine;

  @BeforeAll
  static void install(@TempDir Path directory) {
    machine =
        RealAgents.machine(
                directory,
                """
          two-lines: {protocol: acp, command: [recorded-goose, acp], env: &direct {<<: *goose, GOOSE_MODE: approve, GOOSE_MODEL: gpt-4o, OPENAI_HOST: "ROOT", OPENAI_API_KEY: KEY}}
          cursor: {command: [goose, acp], env: *direct}
          deepseek: {command: [goose, acp], env: *direct}
          hermes: {command: [goose, acp], env: *direct}
          amp: {env: {AMP_API_KEY: KEY, ANTHROPIC_API_KEY: KEY}}
        """)
            .set("ANTHROPIC_BASE_URL", Offline.URL)
            .install("recorded-goose", "tee -a \"$HOME/acp.jsonl\" | goose \"$@\"")
            .install(
                "amp",
                "exec claude --print --verbose --output-format=stream-json $([ \"$1\" != threads ] || echo \"--resume=$3\")");
    String stub = machine.exec("node", Offline.STUB.toString()).awaitPrinted("(http://\\S+)\n");
    Machine.write(
        machine.work.resolve("chat.yaml"),
        "agents: {kimi: {env: &stub {LLM_BASE_URL: '%s/v1', LLM_API_KEY: dummy-key, LLM_MODEL: chat-model}}, openai: {env: *stub}, own: {protocol: openai, env: *stub}}"
            .formatted(stub));
  }

  private static void assertPasses(String agent, String... options) {
    Program check =
        machine.drover(
            Stream.concat(
                    Stream.of("agents", "check", agent, "--model=" + RealAgents.otherModel(agent)),
                    Stream.of(options))
                .toArray(String[]::new));
    assertThat(check.within(Duration.ofMinutes(4)).succeeds().lines())
        .isNotEmpty()
        .allMatch(line -> line.matches("\\w+ +passed"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"claude", "codex", "copilot", "goose", "pi"})
  void aRealCliKeepsEveryPromise(String agent) {
    assertPasses(agent);
  }

  /**
   * Each check starts the CLI anew, which takes these several seconds. {@link EveryAgentIT} tries
   * their other features.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    gemini   | images,modes,mcp
    opencode | images,modes,reasoning,mcp
    qwen     | images,modes,mcp,metering
    cline    | modes
    """)
  void aSlowCliKeepsThePromisesThatNoOtherTestTries(String agent, String checks) {
    assertPasses(agent, "--only=" + checks);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kimi", "openai", "own"})
  void aChatAgentKeepsEveryPromise(String agent) {
    assertPasses(agent, "--config=chat.yaml");
  }

  /**
   * These cannot be installed or pointed at a stub. Another real CLI that speaks their protocol
   * stands in, which checks their modules and not them.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cursor   | turns,interrupt,approvals,resume,images,models,modes,mcp
      deepseek | turns,interrupt,approvals,resume,models
      hermes   | turns,interrupt,approvals,resume,models
      amp      | turns,interrupt,resume,usage
      """)
  void anEntryFromDocsKeepsItsPromisesOnAStandIn(String agent, String checks) {
    assertPasses(agent, "--only=" + checks);
  }

  @ParameterizedTest
  @ValueSource(strings = {"codex-exec", "claude-print"})
  void theOneshotExamplesWorkOnTheirRealClis(String agent) throws IOException {
    String yaml =
        Files.readString(Machine.CHECKOUT.resolve("examples/agents/oneshot.yaml"))
            .replace("    settings:", "    env: {ANTHROPIC_API_KEY: dummy-key}\n    settings:");
    assertPasses(agent, "--config=" + Machine.write(machine.work.resolve("oneshot.yaml"), yaml));
  }

  @Test
  void allThatIsSentToAnAcpAgentFitsThePublishedSchema() throws IOException {
    assertPasses("two-lines");
    ObjectNode published =
        Json.parseObject(
            Files.readAllBytes(
                Machine.CHECKOUT.resolve(
                    ".ci/node_modules/@agentclientprotocol/sdk/schema/v1/schema.json")));
    Map<String, List<JsonNode>> sent =
        Files.readAllLines(machine.home.resolve("acp.jsonl")).stream()
            .<JsonNode>map(line -> Json.parseObject(line.getBytes(UTF_8)))
            .collect(
                Collectors.groupingBy(
                    message -> message.path("method").asText("session/request_permission")));

    assertThat(sent)
        .containsKeys(
            "initialize",
            "session/new",
            "session/load",
            "session/prompt",
            "session/cancel",
            "session/set_config_option",
            "session/request_permission");
    sent.forEach(
        (method, messages) -> {
          boolean isReply = !messages.get(0).has("method");
          String type =
              published
                  .path("$defs")
                  .propertyStream()
                  .filter(
                      definition ->
                          definition.getValue().path("x-method").asText().equals(method)
                              && definition.getKey().endsWith("Response") == isReply)
                  .findFirst()
                  .orElseThrow()
                  .getKey();
          Schema validator =
              Schemas.validator(
                  Json.object()
                      .put("$ref", "#/$defs/" + type)
                      .set("$defs", published.get("$defs")));
          messages.forEach(
              message -> Schemas.check(validator, message.get(isReply ? "result" : "params")));
          assertThatThrownBy(() -> Schemas.check(validator, Json.object()))
              .isInstanceOf(AssertionError.class);
        });
  }
}
