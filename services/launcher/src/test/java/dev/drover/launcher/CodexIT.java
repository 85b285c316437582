package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real Codex CLI, with its real tools and MCP client. Only the model is a stub. */
@Tag("tools")
class CodexIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        RealAgents.machine(
            directory,
            """
              codex-mcp:
                type: codex
                mcpServers:
                  deploy: {command: [node, "%s"]}
                  gone: {command: [/no/such/server]}
            """
                .formatted(Offline.STUB.resolveSibling("eliciting-server.mjs")));
    server = machine.serve();
  }

  @Test
  void aUsageLimitHasItsResetAndCostsNoTokensAlsoInANewProcess() {
    Watched session = server.start("codex");
    session.turn("Say hello");
    ProcessHandle.of(session.first(AgentStarted.class).pid()).orElseThrow().destroyForcibly();
    session.first(AgentExited.class);
    Instant reset = Instant.ofEpochSecond(Instant.now().getEpochSecond() + 3600);
    Offline.setRules(
        machine,
        """
        [{'match':'past the limit','status':429,'body':{'error':{'type':'usage_limit_reached','resets_at':%1$d}},
          'headers':{'x-codex-primary-used-percent':'100','x-codex-primary-window-minutes':'300','x-codex-primary-reset-at':'%1$d'}}]"""
            .formatted(reset.getEpochSecond()));

    TurnCompleted end = session.turn("Go past the limit");

    assertThat(end.error().kind()).isEqualTo(Failure.Kind.QUOTA);
    assertThat(end.error().retryAt()).isEqualTo(reset);
    assertThat(end.usage()).isNull();
    assertThat(session.first(LimitsUpdated.class).limits())
        .containsExactly(new PlanLimit("5 hours", 100.0, reset));
    session.stop();
  }

  @Test
  void theModelsNextRequestHasBothADenialAndItsReason() {
    Watched session = server.start("codex");

    PromptId turn = session.prompt("WRITE: notes.txt hello");
    answer(session, "Edit notes.txt", Answer.deny("Use the wiki"));

    assertThat(session.endOf(turn).text()).contains("rejected by user");
    assertThat(Offline.requestsOf(machine).lines().filter(line -> line.contains("patch rejected")))
        .singleElement()
        .asString()
        .contains("Use the wiki");
    session.stop();
  }

  @Test
  void aBackgroundCommandIsAJobOfTheTurnThatStartedIt() {
    Path workspace = Disk.privateDirectory(machine.work.resolve("background"));
    Watched session =
        server.start(
            NewSession.of("codex")
                .withApprovals("allow")
                .withWorkspace(Workspace.directory(workspace.toString())));
    PromptId first =
        session.prompt(
            "CALL: exec_command {\"cmd\":\"until [ -e done ]; do sleep 0.1; done\",\"yield_time_ms\":300}");
    session.endOf(first);
    assertThat(session.all(JobStarted.class)).as("%s", session).hasSize(1);

    session.prompt("SLOW");
    session.first(event -> event.type().equals("message.delta") && !first.equals(event.turn()));
    Machine.write(workspace.resolve("done"), "");

    Event end = session.first(event -> event.data() instanceof JobCompleted);
    assertThat(((JobCompleted) end.data()).status()).isEqualTo("succeeded");
    assertThat(end.turn()).isEqualTo(first);
    session.stop();
  }

  @Test
  void anMcpServerAsksAPersonAndOneThatIsMissingIsReported() {
    // Codex offers MCP tools directly only to a model that it does not know.
    Watched session = server.start(NewSession.of("codex-mcp").withModel("stub-model"));
    session.turn("Say hello");
    session.first(
        event ->
            event.data() instanceof Native kept
                && kept.message().at("/params/status").asText().equals("ready"));
    assertThat(session.first(McpFailed.class).server()).isEqualTo("gone");

    PromptId form = session.prompt("CALL: form {}");
    answer(session, "run tool \"form\"", Answer.allow());
    answer(
        session,
        "deploy: Where to?",
        Answer.of(Map.of("region", List.of("eu"), "count", List.of("2"))));
    assertThat(session.endOf(form).text()).contains("{\"count\":2,\"region\":\"eu\"}");

    PromptId page = session.prompt("CALL: page {}");
    answer(session, "run tool \"page\"", Answer.allow());
    assertThat(answer(session, "deploy: Sign in", Answer.allow()).url())
        .isEqualTo("https://example.com/in");
    assertThat(session.endOf(page).text()).contains("\"action\":\"accept\"");
    assertThat(session.all(McpFailed.class)).hasSize(1);
    session.stop();
  }

  private static InteractionRequested answer(Watched session, String title, Answer answer) {
    InteractionRequested asked =
        (InteractionRequested)
            session
                .first(
                    event ->
                        event.data() instanceof InteractionRequested request
                            && request.title().contains(title))
                .data();
    server.client.answer(session.id, asked.id(), answer);
    return asked;
  }
}
