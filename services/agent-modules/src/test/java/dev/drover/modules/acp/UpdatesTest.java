package dev.drover.modules.acp;

import static dev.drover.modules.acp.AcpWires.ENDED;
import static dev.drover.modules.acp.AcpWires.inTurn;
import static dev.drover.modules.acp.AcpWires.played;
import static dev.drover.modules.acp.AcpWires.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpdatesTest {
  private static final String USED =
      "'result':{'stopReason':'end_turn','usage':{'inputTokens':120,'outputTokens':30,'totalTokens':150}}";

  private static String says(String text) {
    return update("'sessionUpdate':'agent_message_chunk','content':{'text':'" + text + "'}");
  }

  @ParameterizedTest
  @CsvSource({
    "gemini,rate_limited overloaded rate_limited network,2,412",
    "goose,rate_limited overloaded billing billing context_full network,0,20",
    "copilot,rate_limited billing billing context_full,0,20"
  })
  void eachFailureHasItsKindAndALimitItsReset(String agent, String kinds, int limit, int seconds) {
    Instant before = Instant.now();
    Wire wire = played(agent + "-failures");

    assertThat(wire.all(TurnCompleted.class))
        .extracting(end -> String.valueOf(end.error().kind()))
        .containsExactly(kinds.split(" ", -1));
    assertThat(wire.all(TurnCompleted.class).get(limit).error().retryAt())
        .isBetween(before.plusSeconds(seconds), Instant.now().plusSeconds(seconds + 1L));
    assertThat(wire.all(MessageDelta.class)).isEmpty();
    assertThat(wire.all(TurnCompleted.class))
        .allMatch(end -> end.usage() == null || end.usage().outputTokens() == 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      AUTH         | 'code':-32000,'message':'Authentication required'
      OVERLOADED   | 'code':-32603,'message':'Internal error','data':{'details':'503 Stub failure 503'}
      RATE_LIMITED | 'code':-32603,'message':'Internal error','data':{'statusCode':429}
                   | 'code':500,'message':'Unknown stream execution error.'
                   | 'code':-32603,'message':'Internal error: OpenCode service failure'
      """)
  void anErrorIsClassifiedByItsCodeAndItsData(Failure.Kind kind, String error) {
    Wire wire = inTurn("any").reply("session/prompt", "'error':{" + error + "}");
    assertThat(wire.only(TurnCompleted.class).error().kind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "Copilot,Error: 429 means that a rate limit was exceeded",
    "goose,Error: 429 means that a rate limit was exceeded",
    "goose,Ran into this error: rate limit exceeded in your script",
    "gemini-cli,Error: 429 means that a rate limit was exceeded"
  })
  void anAnswerAboutLimitsIsAnAnswer(String agent, String text) {
    assertThat(
            inTurn(agent).hear(says(text)).reply("session/prompt", USED).only(TurnCompleted.class))
        .extracting(TurnCompleted::status, TurnCompleted::text)
        .containsExactly(TurnStatus.SUCCEEDED, text);
  }

  @Test
  void aFailureAfterAToolFailsTheTurnWhichKeepsItsTokens() {
    Wire wire =
        inTurn("Copilot")
            .hear(update("'sessionUpdate':'tool_call','toolCallId':'c','status':'completed'"))
            .hear(says("Error: 429 Slow down"))
            .reply("session/prompt", USED);
    assertThat(wire.only(TurnCompleted.class).error().kind()).isEqualTo(Failure.Kind.RATE_LIMITED);
    assertThat(wire.tokens()).containsExactly("120 0 30");
  }

  @Test
  void theContextIsToldWhenItChanges() {
    assertThat(played("goose-write").only(ContextUpdated.class).context())
        .isEqualTo(new ContextUsage(150, 400000L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"goose", "copilot"})
  void aCompactionInWordsIsAnEvent(String agent) {
    assertThat(played(agent + "-compact").all(ContextCompacted.class)).hasSize(1);
  }

  @Test
  void theProtocolsOwnCompactionsAndNoticesAreEvents() {
    String compaction = "'sessionUpdate':'compaction_update','compactionId':'c','status':";
    Wire wire =
        inTurn("any")
            .hear(update(compaction + "'in_progress'"))
            .hear(update(compaction + "'completed'"))
            .hear(update(compaction + "'completed'"))
            .hear(update("'sessionUpdate':'notice','severity':'warning','title':'Old model'"));
    assertThat(wire.all(ContextCompacted.class)).hasSize(1);
    assertThat(wire.only(Notice.class)).isEqualTo(Notice.warning("Old model"));
  }

  @Test
  void qwensBackgroundShellIsAJob() {
    Wire wire = played("qwen-job");
    JobStarted job = wire.only(JobStarted.class);
    assertThat(job.call()).isEqualTo(wire.only(ToolStarted.class).call());
    assertThat(wire.only(JobCompleted.class))
        .extracting(JobCompleted::id, JobCompleted::status)
        .containsExactly(job.id(), "succeeded");
  }

  @Test
  void geminisOwnChangeOfModeIsAnEventAndNoText() {
    Wire wire = played("gemini-plan-mode");
    assertThat(wire.only(AgentChanged.class)).isEqualTo(new AgentChanged(null, "plan"));
    assertThat(wire.all(MessageDelta.class)).noneMatch(delta -> delta.text().contains("MODE"));
  }

  @Test
  void onlyAModelThatDroverDidNotAskForIsAChange() {
    String options =
        "'configOptions':[{'id':'model','currentValue':'%s','options':[{'value':'x(openai)'},{'value':'y(openai)'}]}]";
    Wire wire = new Wire(AcpAgents.qwen(), AcpDriver::new, null, "x", null);
    wire.driver.prompt(Prompt.of("go"));
    wire.reply("initialize", "'result':{'protocolVersion':1,'agentInfo':{'name':'qwen-code'}}")
        .reply("session/new", "'result':{'sessionId':'s'," + options.formatted("x(openai)") + "}")
        .hear(update("'sessionUpdate':'config_option_update'," + options.formatted("x(openai)")))
        .hear(update("'sessionUpdate':'config_option_update'," + options.formatted("y(openai)")))
        .reply("session/prompt", ENDED);
    assertThat(wire.only(AgentChanged.class)).isEqualTo(new AgentChanged("y", null));
  }
}
