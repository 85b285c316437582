package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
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
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a recording cannot show: how the real Claude Code takes what Drover tells it. */
@Tag("tools")
class ClaudeSessionsIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine = RealAgents.machine(directory, "");
    server = machine.serve();
  }

  private static InteractionRequested answer(Watched session, Answer answer) {
    InteractionRequested asked = session.asked();
    server.client.answer(session.id, asked.id(), answer);
    return asked;
  }

  @Test
  void aLongRetryAfterIsWaitedOutByDroverWithNoProcess() {
    Offline.setRules(
        machine, "[{'match':'Meet a limit','status':429,'headers':{'retry-after':'7200'}}]");
    Instant inTwoHours = Instant.now().plus(Duration.ofHours(2));
    Recovery recovery = new Recovery(Duration.ofHours(6), List.of());
    Watched session =
        server.start(
            NewSession.of("claude")
                .withOptions(SessionOptions.builder().recovery(recovery).build()));

    TurnCompleted end = session.turn("Meet a limit");

    assertThat(end.error().kind()).as("%s", session).isEqualTo(Failure.Kind.RATE_LIMITED);
    assertThat(end.error().retryAt()).isAfter(inTwoHours);
    assertThat(end.usage().tokens()).isZero();
    session.awaitNoProcess();
    session.stop();
  }

  @Test
  void anOverwriteShowsItsDiffAndWhatTheAgentSwitchedToHoldsInItsNextProcess() {
    Path notes = Machine.write(machine.work.resolve("edits/notes.txt"), "old\n");
    Watched session =
        server.start(
            NewSession.of("claude")
                .withWorkspace(Workspace.directory(notes.getParent().toString())));
    session.turn("CALL: Read {\"file_path\":\"notes.txt\"}");

    PromptId write = session.prompt("WRITE: notes.txt new");
    InteractionRequested asked = answer(session, Answer.choose("accept_edits"));
    assertThat(asked.title()).isEqualTo("Write notes.txt");
    assertThat(asked.changes())
        .containsExactly(new FileChanged("notes.txt", "modified", "@@ -1,1 +1,1 @@\n-old\n+new\n"));
    session.endOf(write);
    session.turn("/model other-model");

    server.client.restart(session.id);
    session.awaitNoProcess();
    assertThat(session.turn("MODEL").text()).isEqualTo("Model: other-model");
    assertThat(session.all(AgentStarted.class)).hasSize(2);
    assertThat(session.all(AgentUpdated.class)).last().returns("acceptEdits", AgentUpdated::mode);
    assertThat(notes.resolveSibling(".claude/settings.local.json")).doesNotExist();
    session.stop();
  }

  @Test
  void aJobsEndAndWhatTheModelSaysOfItBelongToTheTurnThatStartedIt() {
    Path workspace = Machine.write(machine.work.resolve("jobs/keep"), "").getParent();
    Watched session =
        server.start(
            NewSession.of("claude")
                .withApprovals("allow")
                .withWorkspace(Workspace.directory(workspace.toString())));
    String inBackground = "CALL: Bash {\"command\":\"%s\",\"run_in_background\":true}";
    PromptId first = session.prompt(inBackground.formatted("until test -e go; do sleep 0.1; done"));
    session.endOf(first);
    PromptId second = session.prompt(inBackground.formatted("tail -f keep"));
    session.endOf(second);

    int before = session.all(MessageCompleted.class).size();
    Machine.write(workspace.resolve("go"), "");
    Event ended = session.first(event -> event.data() instanceof JobCompleted);
    MessageCompleted said =
        Eventually.patiently()
            .until(() -> session.all(MessageCompleted.class), all -> all.size() > before)
            .get(before);
    Event remark = session.first(event -> event.data().equals(said));
    assertThat(List.of(ended, remark)).extracting(Event::turn).containsOnly(first);

    session.stop();
    assertThat(session.all(JobCompleted.class))
        .extracting(JobCompleted::status)
        .containsExactly("succeeded", "stopped");
  }

  @Test
  void aMissingMcpServerIsAnEventAndAnotherGetsItsFormAnswered() {
    String servers =
        "{'gone':{'command':['/no/such/server']},'forms':{'command':['node','%s']}}"
            .formatted(Offline.STUB.resolveSibling("mcp-form-server.mjs"));
    assertThat(server.post("/v1/projects", "{'id':'forms','mcpServers':" + servers + "}").status())
        .isLessThan(300);
    Watched session = server.start(NewSession.of("claude").withProject("forms"));

    PromptId turn = session.prompt("CALL: mcp__forms__ask {}");
    answer(session, Answer.allow());
    assertThat(answer(session, Answer.of(Map.of("age", List.of("36")))).title())
        .isEqualTo("forms: How old?");

    assertThat(session.endOf(turn).text()).contains("{\"age\":36}");
    assertThat(session.all(McpFailed.class)).extracting(McpFailed::server).containsExactly("gone");
    session.stop();
  }
}
