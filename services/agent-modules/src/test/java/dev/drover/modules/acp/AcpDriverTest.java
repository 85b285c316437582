package dev.drover.modules.acp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Blob;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Scripts;
import dev.drover.modules.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcpDriverTest {
  private static final String OFFERS =
      """
      'modes':{'currentModeId':'ask','availableModes':[{'id':'ask','name':'Ask'},{'id':'urn:plan','name':'Plan'}]},
      'configOptions':[{'id':'m','category':'model','currentValue':'a','options':[{'group':'g','options':[{'value':'a'},{'value':'b'}]}]}]""";

  private static Wire wire(String conversation, String model, String mode) {
    return new Wire(AcpAgents.module("any"), AcpDriver::new, conversation, model, mode);
  }

  private static Wire initialized(String conversation, String model, String mode) {
    Wire wire = wire(conversation, model, mode);
    wire.driver.prompt(Prompt.of("go"));
    return wire.reply(
        "initialize", "'result':{'protocolVersion':1,'agentCapabilities':{'loadSession':true}}");
  }

  private static Wire inTurn() {
    return initialized(null, null, null).reply("session/new", "'result':{'sessionId':'s'}");
  }

  private static String update(String fields) {
    return "{'method':'session/update','params':{'sessionId':'s','update':{" + fields + "}}}";
  }

  private static String permission(String id) {
    return """
        {'id':%s,'method':'session/request_permission','params':{'toolCall':{'toolCallId':%1$s},'options':[
          {'optionId':'ever','kind':'allow_always'},{'optionId':'once','kind':'allow_once'},{'optionId':'no','kind':'reject_once'}]}}"""
        .formatted(id);
  }

  @ParameterizedTest
  @CsvSource({"gemini,200 40 60", "copilot,200 40 60", "qwen,200 40 60", "opencode,100 20 30"})
  void everyAgentsToolCallBecomesTheSameEvents(String agent, String tokens) {
    Wire wire = wire(null, null, null).play("acp/" + agent + "-tool");

    assertThat(
            wire.events.stream()
                .map(Payload::type)
                .filter(type -> type.matches("(tool|interaction|turn)\\..*|message.completed"))
                .distinct())
        .containsExactly(
            "message.completed",
            "tool.started",
            "interaction.requested",
            "tool.output",
            "tool.completed",
            "turn.completed");
    assertThat(wire.only(ToolStarted.class).title()).isEqualTo("touch made.txt && echo made");
    assertThat(wire.all(ToolOutput.class).stream().filter(output -> output.text().contains("made")))
        .hasSize(1);
    assertThat(wire.only(TurnCompleted.class).text()).startsWith("The tool said: ");
    assertThat(wire.tokens()).containsExactly(tokens);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gemini", "copilot", "qwen", "opencode"})
  void aLoadThatReplaysHistoryLogsNothingTwiceAndAWriteHasItsDiff(String agent) {
    String id = Wire.recording("acp/" + agent + "-load").get(2).at("/in/params/sessionId").asText();
    Wire loaded = wire(id, null, null).play("acp/" + agent + "-load");

    assertThat(loaded.only(MessageCompleted.class).text())
        .isEqualTo("First prompt: Remember the word pelican");
    assertThat(loaded.tokens()).containsExactly("100 20 30");
    assertThat(wire(null, null, null).play("acp/" + agent + "-write").only(FileChanged.class))
        .isEqualTo(
            new FileChanged("/workspace/hello.txt", "created", "@@ -0,0 +1,1 @@\n+hello world\n"));
  }

  @Test
  void totalsThatAddUpAreNotCountedTwice() {
    assertThat(wire(null, null, null).play("acp/copilot-two-turns").tokens())
        .containsExactly("100 20 30", "100 20 30");

    Wire wire = inTurn();
    for (String total : List.of("0.25", "0.75")) {
      wire.hear(
              update(
                  "'sessionUpdate':'usage_update','cost':{'amount':"
                      + total
                      + ",'currency':'USD'}"))
          .reply("session/prompt", "'result':{'stopReason':'end_turn'}");
      wire.driver.prompt(Prompt.of("more"));
    }
    assertThat(wire.all(TurnCompleted.class))
        .extracting(end -> end.usage().costUsd())
        .containsExactly(0.25, 0.5);
  }

  @Test
  void aFailureThatComesAsTextFailsTheTurn() {
    Wire wire = wire(null, null, null).play("acp/copilot-error");
    assertThat(wire.only(TurnCompleted.class).error().message())
        .startsWith("Authentication failed");
    assertThat(wire.all(MessageDelta.class)).isEmpty();
  }

  @Test
  void updatesOutOfOrderMakeOneCall() {
    Wire wire = wire(null, null, null).play("acp/cline-tool");
    assertThat(wire.only(ToolCompleted.class))
        .isEqualTo(new ToolCompleted(wire.only(ToolStarted.class).call(), "succeeded"));
  }

  @Test
  void plansAndCommandsAreNeutral() {
    Wire recorded = wire(null, null, null).play("acp/opencode-todo");
    assertThat(recorded.only(PlanUpdated.class).items())
        .extracting(PlanUpdated.Item::status)
        .containsExactly("completed", "in_progress", "pending");
    assertThat(recorded.all(AgentUpdated.class))
        .last()
        .satisfies(agent -> assertThat(agent.commands()).contains("init"));
    assertThat(
            inTurn()
                .hear(
                    update(
                        "'sessionUpdate':'plan','entries':[{'content':'Read','status':'pending'}]"))
                .only(PlanUpdated.class)
                .items())
        .containsExactly(new PlanUpdated.Item("Read", "pending"));
  }

  @Test
  void aStaleIdGetsOneFreshSessionAndIsKeptIfThatFailsToo() {
    Wire fresh =
        initialized("stale", null, null)
            .reply("session/load", "'error':{'code':-32002}")
            .reply("session/new", "'result':{'sessionId':'s'}");
    assertThat(fresh.conversation()).contains("s");
    assertThat(fresh.only(Notice.class).text()).contains("starts a new one");
    assertThat(fresh.lastSent().path("method").asText()).isEqualTo("session/prompt");

    Wire broken =
        initialized("good", null, null)
            .reply("session/load", "'error':{'code':-32002}")
            .reply("session/new", "'error':{'code':-32000}");
    assertThat(broken.failure.code()).isEqualTo("not_signed_in");
    assertThat(broken.conversation()).contains("good");
  }

  @Test
  void aModelAndAModeAreSetBeforeThePromptAndAnUnknownModeIsRefused() {
    Wire wire =
        initialized(null, "b", "plan")
            .reply("session/new", "'result':{'sessionId':'s'," + OFFERS + "}")
            .reply("session/set_config_option", "'result':{}")
            .reply("session/set_mode", "'result':{}");
    assertThat(wire.only(AgentUpdated.class))
        .isEqualTo(
            new AgentUpdated(
                null, "b", "urn:plan", List.of("a", "b"), List.of("ask", "urn:plan"), List.of()));

    assertThat(
            initialized(null, null, "yolo")
                .reply("session/new", "'result':{'sessionId':'s'," + OFFERS + "}")
                .failure)
        .hasMessage("The agent has no mode 'yolo'. Choose one of ask, urn:plan.");
  }

  @Test
  void severalApprovalsAreAnsweredInAnyOrderAlsoAfterTheTurn() {
    Wire wire =
        inTurn()
            .hear(permission("0"))
            .hear(permission("'0a'"))
            .hear("{'id':3,'result':{'stopReason':'end_turn'}}");
    wire.hear(permission("7"));
    wire.answer(2, Decision.ALLOW);
    wire.answer(0, Decision.DENY);
    wire.answer(1, Decision.ALLOW);
    wire.answer(1, Decision.DENY);

    assertThat(
            wire.sent.stream()
                .filter(message -> message.has("result"))
                .map(
                    message ->
                        message.get("id") + " " + message.at("/result/outcome/optionId").asText()))
        .containsExactly("7 once", "0 no", "\"0a\" once");
  }

  @Test
  void aCancelAnswersEveryApprovalAndAnErrorThenIsNoFailure() {
    Wire wire = inTurn().hear(permission("0"));
    wire.driver.interrupt();
    wire.hear(permission("1")).hear("{'id':3,'error':{'code':-32800,'message':'aborted'}}");

    assertThat(
            wire.sent.stream()
                .filter(message -> message.has("result"))
                .map(message -> message.at("/result/outcome/outcome").asText()))
        .containsExactly("cancelled", "cancelled");
    assertThat(wire.only(TurnCompleted.class).status()).isEqualTo(TurnStatus.INTERRUPTED);
  }

  @Test
  void whatHasNoNeutralFormIsKeptAndAnUnknownRequestIsRefused() {
    Wire wire =
        inTurn()
            .hear(update("'sessionUpdate':'hologram'"))
            .hear(
                update(
                    "'sessionUpdate':'agent_message_chunk','content':{'type':'resource_link','uri':'a'}"))
            .hear("{'id':9,'method':'terminal/create'}");
    assertThat(wire.all(Native.class)).hasSize(3);
    assertThat(wire.lastSent().at("/error/code").asInt()).isEqualTo(-32601);
  }

  @Test
  void anImageComesBackAsABlob() {
    Wire wire =
        inTurn()
            .hear(
                update(
                    "'sessionUpdate':'agent_message_chunk','content':{'type':'image','mimeType':'image/png','data':'AAEC'}"));
    assertThat(wire.all(Media.class))
        .singleElement()
        .extracting(Media::content)
        .extracting(Blob::contentType, Blob::bytes)
        .containsExactly("image/png", 3L);
  }

  @Test
  void aPlanOfCursorsIsShownAndCanBeAccepted() {
    Wire wire = inTurn().hear("{'id':0,'method':'cursor/create_plan','params':{'plan':'Do it'}}");
    wire.answer(0, Decision.ALLOW);
    assertThat(wire.only(MessageCompleted.class).text()).isEqualTo("Do it");
    assertThat(wire.lastSent().at("/result/outcome/outcome").asText()).isEqualTo("accepted");
  }

  @ParameterizedTest
  @CsvSource({"high,session/set_config_option", "off,"})
  void aLevelOfReasoningMustBeOneOfTheChosenModel(String level, String next) {
    Wire wire = new Wire(AcpAgents.goose(), AcpDriver::new, null, "b", null, level);
    wire.driver.prompt(Prompt.of("go"));
    wire.reply("initialize", "'result':{'protocolVersion':1}")
        .reply("session/new", "'result':{'sessionId':'s'," + OFFERS + "}")
        .reply(
            "session/set_config_option",
            "'result':{'configOptions':[{'id':'t','category':'thought_level','options':[{'value':'high'}]}]}");
    if (next == null) {
      assertThat(wire.failure.code()).isEqualTo("unknown_reasoning");
    } else {
      assertThat(wire.lastSent().get("params"))
          .isEqualTo(Scripts.json("{'sessionId':'s','configId':'t','value':'high'}"));
      assertThat(wire.reply(next, "'result':{}").lastSent().path("method").asText())
          .isEqualTo("session/prompt");
    }
  }
}
