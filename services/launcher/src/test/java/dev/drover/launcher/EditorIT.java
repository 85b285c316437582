package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.AcpEditor;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.TwoGateways;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Answer;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TokenView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code drover acp}, driven by the official ACP client. */
@ExtendWith(Kafka.class)
@Tag("tools")
class EditorIT {
  private static TwoGateways cluster;
  private static Machine machine;
  private static Server server;

  /** It has none of ACP's optional parts, and starts the demo agent. */
  private static AcpEditor plain;

  /** It has notices and forms, and starts the scripted agent. */
  private static AcpEditor rich;

  @BeforeAll
  static void start(@TempDir Path directory, Kafka.Broker broker) {
    cluster = new TwoGateways(directory, broker);
    machine = cluster.machine;
    server = cluster.edge();
    plain = new AcpEditor(machine, "", "demo");
    rich = new AcpEditor(machine, "'session':{'notices':{}},'elicitation':{'form':{}}", "scripted");
  }

  @AfterAll
  static void allThatWasSentFitsThePublishedSchema() {
    try (TwoGateways last = cluster;
        AcpEditor one = plain;
        AcpEditor other = rich) {
      // Closing an editor checks it.
    }
  }

  @Test
  void aTurnIsStreamedAndItsApprovalIsAnswered() {
    SessionId id = plain.newSession();
    assertThat(listed()).doesNotContain(id.value());
    int prompt = plain.prompt(id, "naïve café");
    JsonNode asked = plain.asked(id);
    assertThat(listed()).contains(id.value());
    assertThat(asked.at("/params/toolCall/title").asText()).isEqualTo("Edit drover-demo.md");
    assertThat(asked.at("/params/options").findValuesAsText("kind"))
        .containsExactly("allow_once", "reject_once", "allow_always");
    assertThat(asked.at("/params/toolCall/content/0/newText").asText()).contains("naïve café");
    plain.press(asked, "allow");

    assertThat(plain.stopReason(prompt)).isEqualTo("end_turn");
    assertThat(machine.work.resolve("drover-demo.md")).content(UTF_8).contains("- naïve café");
    assertThat(plain.said(id)).isEqualTo(messagesOf(server.watch(id)));
    assertThat(plain.updates(id, "agent_message_chunk")).hasSizeGreaterThan(2);
    assertThat(plain.text(id, "agent_thought_chunk")).startsWith("I have no model to ask");
    assertThat(plain.updates(id, "user_message_chunk")).isEmpty();
    assertThat(statuses(plain.updates(id, "plan")))
        .containsExactly("in_progress", "pending", "completed", "completed");
    List<JsonNode> cards = plain.updates(id, "tool_call.*");
    assertThat(statuses(cards)).containsExactly("in_progress", "in_progress", "completed");
    assertThat(cards)
        .extracting(card -> card.get("toolCallId"))
        .containsOnly(asked.at("/params/toolCall/toolCallId"));
    assertThat(server.watch(id).view().title()).isEqualTo("naïve café");
  }

  @Test
  void aSessionFromElsewhereIsListedAndReplayedAndItsOpenApprovalIsAsked() {
    Watched session = server.start(NewSession.of("demo").withPrompt("first"));
    server.client.answer(session.id, session.asked().id(), Answer.deny(null));
    session.first(TurnCompleted.class);
    PromptId second = session.prompt("second");
    session.asked();
    Watched apart =
        server.start(
            NewSession.of("demo").withWorkspace(Workspace.directory(machine.home.toString())));

    assertThat(plain.call("session/list", "'cwd':'%s'", machine.work).findValuesAsText("sessionId"))
        .contains(session.id.value())
        .doesNotContain(apart.id.value());
    assertThat(listed()).contains(apart.id.value());
    plain.load(session.id);
    assertThat(plain.text(session.id, "user_message_chunk")).isEqualTo("firstsecond");
    assertThat(plain.said(session.id)).isEqualTo(messagesOf(session));
    assertThat(statuses(plain.updates(session.id, "tool_call.*")))
        .containsExactly("in_progress", "failed", "in_progress");

    plain.press(plain.asked(session.id), "allow");
    assertThat(session.endOf(second).text()).startsWith("Done");
    assertThat(plain.timesAsked(session.id)).isOne();
  }

  @Test
  void aTurnStartedElsewhereIsShownAndAnAnswerFromThereWithdrawsTheRequest() {
    Watched session = server.watch(plain.newSession());
    session.prompt("from a phone");
    JsonNode asked = plain.asked(session.id);
    server.client.answer(session.id, session.asked().id(), Answer.deny(null));

    plain.awaitWithdrawn(asked);
    plain.press(asked, "allow");
    plain.awaitUpdate(session.id, "agent_message_chunk", "I changed nothing. That was the demo.");
    assertThat(plain.said(session.id)).contains("> The request was denied by admin.");
    assertThat(plain.text(session.id, "user_message_chunk")).isEqualTo("from a phone");
  }

  @Test
  void aCancelEndsTheTurnAndThePromptsBehindIt() {
    SessionId id = plain.newSession();
    int running = plain.prompt(id, "one");
    JsonNode asked = plain.asked(id);
    int queued = plain.prompt(id, "two");
    plain.cancel(id);
    plain.reply(asked, "'outcome':{'outcome':'cancelled'}");

    assertThat(plain.stopReason(running)).isEqualTo("cancelled");
    assertThat(plain.stopReason(queued)).isEqualTo("cancelled");
    assertThat(server.watch(id).all(TurnCompleted.class))
        .extracting(TurnCompleted::status)
        .containsExactly(TurnStatus.INTERRUPTED, TurnStatus.INTERRUPTED);
  }

  @Test
  void aTurnOutlivesItsGatewayWithNoGapAndNoRepeat() {
    SessionId id = plain.newSession();
    int prompt = plain.prompt(id, "hold on");
    plain.awaitUpdate(id, "agent_thought_chunk", "I have");
    cluster.kill();
    cluster.steady.watch(id).asked();
    cluster.restart();
    plain.press(plain.asked(id), "allow");

    assertThat(plain.stopReason(prompt)).isEqualTo("end_turn");
    assertThat(plain.said(id)).isEqualTo(messagesOf(server.watch(id)));
    assertThat(plain.timesAsked(id)).isOne();
  }

  @Test
  void imagesMentionsAndFilesReachTheAgentAndAreReplayed() {
    SessionId id = rich.newSession();
    String here = machine.work.toUri().toString();
    rich.call(
        "session/prompt",
        """
        'sessionId':'%s','prompt':[{'type':'text','text':'Compare'},\
        {'type':'resource_link','name':'a','uri':'%ssrc/a%%20b.txt'},{'type':'text','text':' with '},\
        {'type':'resource','resource':{'uri':'%sc.md#L1:2','text':'unsaved'}},\
        {'type':'image','mimeType':'image/gif','data':'R0lGODlh'}]""",
        id,
        here,
        here);

    assertThat(rich.said(id))
        .endsWith(
            "1 image(s): Compare `src/a b.txt` with `c.md#L1:2`\n\nc.md#L1:2:\n```\nunsaved\n```");
    plain.load(id);
    assertThat(plain.updates(id, "user_message_chunk").get(1).at("/content/data").asText())
        .isEqualTo("R0lGODlh");
  }

  @Test
  void aToolsCardHasItsDiffAndItsOutput() {
    SessionId id = rich.newSession();
    rich.result(rich.prompt(id, "WORK"));

    assertThat(rich.updates(id, "tool_call"))
        .extracting(card -> card.path("kind").asText() + ": " + card.path("title").asText())
        .containsExactly("edit: Edit a.txt", "execute: cat a.md");
    assertThat(
            rich.updates(id, "tool_call_update").stream()
                .flatMap(card -> card.path("content").valueStream()))
        .containsExactly(
            json(
                "{'type':'diff','path':'%s/a.txt','oldText':'a\\nb\\n','newText':'a\\nc\\n'}"
                    .formatted(machine.work)),
            json(
                "{'type':'content','content':{'type':'text','text':'````\\n```\\ncode\\n```\\n````'}}"));
  }

  @Test
  void questionsAreAFormOrElseButtons() {
    SessionId id = rich.newSession();
    int first = rich.prompt(id, "ASK");
    JsonNode form = rich.asked(id);
    assertThat(form.at("/params/requestedSchema/properties/q2/items/enum")).hasSize(3);
    rich.reply(form, "'action':'accept','content':{'q1':'red','q2':['S','L']}");
    rich.result(first);
    assertThat(rich.said(id)).isEqualTo("{\"Which colour?\":\"red\",\"Which sizes?\":\"S, L\"}");
    assertThat(statuses(rich.updates(id, "tool_call.*")))
        .containsExactly("in_progress", "completed");
    rich.call("session/close", "'sessionId':'%s'", id);

    plain.call("session/resume", "'sessionId':'%s','cwd':'%s'", id, machine.work);
    int second = plain.prompt(id, "ASK");
    plain.press(plain.asked(id), "1");
    plain.press(plain.asked(id), "0");
    plain.result(second);
    assertThat(plain.said(id)).isEqualTo("{\"Which colour?\":\"blue\",\"Which sizes?\":\"S\"}");
  }

  @Test
  void aPromptStaysOpenWhileDroverWaitsForALimit() {
    SessionId id = plain.newSession();
    server.client.update(
        id, SessionChange.NONE.withRecovery(new Recovery(Duration.ofHours(1), List.of())));
    assertThat(plain.stopReason(plain.prompt(id, "show limit 1"))).isEqualTo("end_turn");
    assertThat(plain.said(id))
        .containsSubsequence("plan used up", "> Drover waits until", "I finished the job.");
    assertThat(plain.updates(id, "user_message_chunk")).isEmpty();

    int prompt = plain.prompt(id, "show limit 900");
    server.watch(id).until(view -> view.activity().resumeAt() != null);
    plain.cancel(id);
    assertThat(plain.stopReason(prompt)).isEqualTo("cancelled");
    assertThat(plain.stopReason(plain.prompt(id, "show usage"))).isEqualTo("end_turn");
    assertThat(plain.updates(id, "usage_update")).hasSize(1);
  }

  @Test
  void formsTakeARemarkAndADenialsReasonButNoSecret() {
    Watched session = server.start("demo");
    SessionId id = session.id;
    rich.load(id);
    int question = rich.prompt(id, "show question");
    rich.reply(
        rich.asked(id), "'action':'accept','content':{'store':'SQLite','store.remark':'for now'}");
    rich.result(question);
    int page = rich.prompt(id, "show url");
    rich.press(rich.asked(id), "drover.deny_with_reason");
    rich.reply(rich.asked(id), "'action':'accept','content':{'reason':'not today'}");
    rich.result(page);
    assertThat(rich.said(id)).contains("You answered: SQLite, for now", "Your reason: not today");

    int form = rich.prompt(id, "show form");
    rich.awaitUpdate(id, "notice", "The agent asks for a secret");
    server.client.answer(id, session.asked().id(), Answer.deny(null));
    rich.result(form);
    assertThat(rich.timesAsked(id)).isEqualTo(3);
  }

  @Test
  void aPromptSteersATurnThatBeganElsewhere() {
    Watched session = server.start(NewSession.of("scripted").withPrompt("WAIT"));
    session.first(MessageCompleted.class);
    rich.load(session.id);

    assertThat(rich.stopReason(rich.prompt(session.id, "left"))).isEqualTo("end_turn");
    assertThat(rich.said(session.id)).isEqualTo("Waiting.Steered: left");
    assertThat(session.first(PromptSubmitted.class).steer()).isTrue();
  }

  @Test
  void pickersChangeTheSessionAndFollowChangesFromElsewhere() {
    SessionId id = plain.newSession();
    JsonNode pickers = choose(id, "agent", "scripted");
    assertThat(pickers.findValuesAsText("id"))
        .containsExactly("agent", "mode", "model", "reasoning", "approvals");
    assertThat(pickers.findValuesAsText("name"))
        .containsSubsequence("Default mode", "Default model", "Default reasoning");
    choose(id, "model", "mock-large");
    plain.call("session/set_mode", "'sessionId':'%s','modeId':'plan'", id);
    plain.result(plain.prompt(id, "hello"));
    assertThat(plain.said(id)).startsWith("mock-large, plan");
    plain.awaitUpdate(id, "available_commands_update", "'name':'review'");

    server.client.update(id, SessionChange.NONE.withMode("acceptEdits"));
    plain.awaitUpdate(id, "current_mode_update", "acceptEdits");
    plain.awaitUpdate(id, "config_option_update", "'currentValue':'acceptEdits'");
    choose(id, "model", "(default)");
    assertThat(server.watch(id).view().model()).isNull();
  }

  @Test
  void whatAPolicyDecidesIsNotAsked() {
    SessionId id = plain.newSession();
    choose(id, "approvals", "deny");

    assertThat(plain.stopReason(plain.prompt(id, "hello"))).isEqualTo("end_turn");
    assertThat(plain.said(id)).contains("I changed nothing");
    assertThat(plain.timesAsked(id)).isZero();
  }

  @Test
  void aPromptThatWaitsSaysWhyAndOneThatFailsIsAnError() {
    SessionId id = rich.newSession();
    server.client.park(id, null);
    int prompt = rich.prompt(id, "FAIL");
    rich.awaitUpdate(id, "notice", "The session is parked. To go on: drover resume " + id);
    server.client.resume(id, null);

    assertThat(rich.error(prompt)).isEqualTo("-32603 The model is down.");
  }

  @Test
  void aTokenThatEndsFailsThePromptAndWithdrawsItsRequest() {
    TokenView token =
        server.client.tokens().create(new NewToken("ada", null, UserRole.ADMIN, null));
    machine.set("DROVER_TOKEN", token.token());
    try (AcpEditor editor = new AcpEditor(machine, "", "demo")) {
      machine.set("DROVER_TOKEN", server.token);
      SessionId id = editor.newSession();
      int prompt = editor.prompt(id, "hello");
      JsonNode asked = editor.asked(id);
      server.client.tokens().revoke(token.id());

      assertThat(editor.error(prompt)).contains("token").doesNotContain(token.token());
      editor.awaitWithdrawn(asked);
      assertThat(server.watch(id).view().state()).isEqualTo(SessionState.WAITING);
    }
  }

  @Test
  void badRequestsAreRefusedWithTheirCause() {
    SessionId id = plain.newSession();
    String blocks = "'sessionId':'%s','prompt':[%s]";

    assertThat(plain.error(plain.send("session/new", "'cwd':'src','mcpServers':[]")))
        .isEqualTo("-32602 'cwd' must be an absolute path.");
    assertThat(plain.error(plain.send("session/load", "'sessionId':'s_0','cwd':'/'")))
        .startsWith("-32002 ");
    assertThat(plain.error(plain.send("session/prompt", blocks, id, "")))
        .isEqualTo("-32602 The prompt is empty.");
    assertThat(plain.error(plain.send("session/prompt", blocks, id, "{'type':'audio'}")))
        .startsWith("-32602 Each block of a prompt needs the type");
    assertThat(plain.error(plain.send("session/set_mode", "'sessionId':'%s','modeId':'x'", id)))
        .startsWith("-32602 Agent 'demo' has no modes.");
    plain.call("session/delete", "'sessionId':'%s'", id);
    assertThat(server.get("/v1/sessions/" + id).status()).isEqualTo(404);
    assertThat(plain.error(plain.prompt(id, "hello"))).endsWith("is not open. Load it first.");
  }

  @Test
  void stdoutHasOnlyJsonRpcWhateverComesIn() {
    String printed =
        machine
            .drover("acp")
            .type(
                "not json\n\n{\"id\":1}\n{\"id\":\"a\",\"method\":\"nope\"}\n{\"method\":\"nope\"}\n")
            .succeeds();

    assertThat(printed.lines().map(line -> Json.parseObject(line.getBytes(UTF_8))))
        .extracting(reply -> reply.get("id") + " " + reply.at("/error/code"))
        .containsExactly("null -32700", "1 -32600", "\"a\" -32601");
  }

  @Test
  void whenTheEditorQuitsWorkGoesOnAndAnUnusedSessionIsDeleted() {
    Path project = machine.home.resolve("project");
    machine.exec("git", "init", "-q", project.toString()).succeeds();
    machine
        .exec(
            "git",
            "-C",
            project.toString(),
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@b",
            "commit",
            "--allow-empty",
            "-m",
            "a")
        .succeeds();
    SessionId used;
    SessionId unused;
    try (AcpEditor editor = new AcpEditor(machine, "", "--worktree")) {
      JsonNode idle = editor.call("session/new", "'cwd':'%s','mcpServers':[]", project);
      unused = new SessionId(idle.path("sessionId").asText());
      JsonNode opened = editor.call("session/new", "'cwd':'%s','mcpServers':[]", project);
      used = new SessionId(opened.path("sessionId").asText());
      assertThat(server.watch(used).view().agent()).isEqualTo(firstReadyCodingAgent());
      editor.call(
          "session/set_config_option", "'sessionId':'%s','configId':'agent','value':'demo'", used);
      editor.prompt(used, "hello");
      editor.asked(used);
    }

    SessionView left = server.watch(used).view();
    assertThat(left.state()).isEqualTo(SessionState.WAITING);
    assertThat(left.workspace()).isEqualTo(Workspace.worktree(project.toString()));
    Eventually.patiently().until(() -> server.get("/v1/sessions/" + unused).status() == 404);
  }

  private static List<String> listed() {
    return plain.call("session/list", "").findValuesAsText("sessionId");
  }

  private static JsonNode choose(SessionId id, String option, String value) {
    return plain.call(
        "session/set_config_option",
        "'sessionId':'%s','configId':'%s','value':'%s'",
        id,
        option,
        value);
  }

  private static String firstReadyCodingAgent() {
    return server.client.agents().stream()
        .filter(agent -> agent.ready() && agent.capabilities().contains("code"))
        .findFirst()
        .orElseThrow()
        .id();
  }

  private static String messagesOf(Watched session) {
    return session.all(MessageCompleted.class).stream()
        .map(MessageCompleted::text)
        .collect(Collectors.joining());
  }

  private static List<String> statuses(List<JsonNode> updates) {
    return Json.tree(updates).findValuesAsText("status");
  }

  private static JsonNode json(String text) {
    return Json.parseObject(text.replace('\'', '"').getBytes(UTF_8));
  }
}
