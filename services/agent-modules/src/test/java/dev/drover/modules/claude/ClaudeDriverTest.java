package dev.drover.modules.claude;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClaudeDriverTest {
  @Test
  void anApprovedToolCallBecomesNeutralEvents() {
    Wire replay = Replay.of("tool-approved");
    assertThat(replay.events.stream().map(Payload::type).collect(Collectors.joining(" ")))
        .isEqualTo(
            "conversation.updated agent.updated message.delta message.delta message.completed tool.started"
                + " usage.updated context.updated interaction.requested tool.output tool.completed message.delta message.delta"
                + " message.completed usage.updated usage.updated turn.completed");
    assertThat(replay.only(InteractionRequested.class).title())
        .isEqualTo("Bash touch made.txt && echo made");
    assertThat(replay.only(TurnCompleted.class))
        .isEqualTo(
            TurnCompleted.succeeded("The tool said: made")
                .withUsage(
                    new Usage("claude-opus-5-6", 200, 40, 0, 60, 2 * 0.0010040000000000001)));
  }

  @Test
  void deltasAndTheWholeTextShareAnId() {
    Wire replay = Replay.of("thinking");
    ReasoningCompleted thought = replay.only(ReasoningCompleted.class);
    MessageCompleted said = replay.only(MessageCompleted.class);
    assertThat(thought.message()).isNotEqualTo(said.message());
    assertThat(replay.all(ReasoningDelta.class))
        .containsExactly(
            new ReasoningDelta(thought.message(), "Let me think "),
            new ReasoningDelta(thought.message(), "about this."));
    assertThat(replay.all(MessageDelta.class))
        .extracting(MessageDelta::message)
        .containsOnly(said.message());
  }

  @ParameterizedTest
  @CsvSource({"tool-denied,denied", "tool-failed,failed", "file-write,succeeded"})
  void aToolEndsWithItsStatus(String recording, String status) {
    assertThat(Replay.of(recording).only(ToolCompleted.class).status()).isEqualTo(status);
  }

  @Test
  void aWrittenFileIsReported() {
    assertThat(Replay.of("file-write").only(FileChanged.class))
        .isEqualTo(
            new FileChanged("/workspace/hello.txt", "created", "@@ -0,0 +1,1 @@\n+hello world\n"));
  }

  @Test
  void aQuestionIsAskedAndAnswered() {
    assertThat(Replay.of("question").only(InteractionRequested.class).questions())
        .containsExactly(
            new InteractionRequested.Question("q1", "Which colour?", List.of("Red", "Blue"), false)
                .withDescriptions(Map.of("Red", "Red", "Blue", "Blue")));
  }

  @Test
  void anInterruptIsNoFailureAndTheNextTurnRuns() {
    assertThat(Replay.of("interrupt").all(TurnCompleted.class))
        .extracting(TurnCompleted::status)
        .containsExactly(TurnStatus.INTERRUPTED, TurnStatus.SUCCEEDED);
    assertThat(Replay.of("interrupt-approval").only(InteractionResolved.class).decision())
        .isEqualTo(Decision.CANCELLED);
  }

  @Test
  void anInterruptBeforeTheCliIsReadyWaitsForItsTurnAndNoOther() {
    Wire replay = Replay.wire(null);
    replay.driver.prompt(Prompt.of("one"));
    replay.driver.interrupt();
    assertThat(replay.sent).hasSize(1);
    replay.hear("{'type':'system','subtype':'init'}");
    assertThat(replay.lastSent().at("/request/subtype").asText()).isEqualTo("interrupt");

    replay.hear("{'type':'result','is_error':true,'terminal_reason':'aborted_streaming'}");
    replay.driver.interrupt();
    replay.driver.prompt(Prompt.of("two"));
    replay.hear("{'type':'system','subtype':'init'}");
    assertThat(replay.sent).hasSize(3);
  }

  @Test
  void anApiErrorFailsTheTurnAfterItsRetries() {
    Wire replay = Replay.of("error-401");
    assertThat(replay.all(Notice.class)).hasSize(2);
    assertThat(replay.only(TurnCompleted.class).error())
        .isEqualTo(
            new Failure(
                "api_error",
                "Failed to authenticate. API Error: 401 Stub failure 401",
                Failure.Kind.AUTH,
                null));
    assertThat(Replay.of("logged-out").only(TurnCompleted.class).error().code())
        .isEqualTo("not_signed_in");
  }

  @Test
  void noCentIsCountedTwice() {
    Consumer<ObjectNode> totalsOnly = message -> message.remove("model_usage_since_last_result");
    List<Wire> replays =
        List.of(
            Replay.of("two-turns"),
            Replay.play(Replay.wire(null), "two-turns", totalsOnly),
            Replay.play(Replay.wire("earlier"), "resume", message -> {}));
    assertThat(replays.stream().flatMap(replay -> replay.all(TurnCompleted.class).stream()))
        .hasSize(5)
        .allSatisfy(end -> assertThat(end.usage().costUsd()).isCloseTo(0.001004, within(1e-9)));
    assertThat(
            Replay.play(Replay.wire("earlier"), "resume", totalsOnly)
                .only(TurnCompleted.class)
                .usage()
                .costUsd())
        .isNull();
  }

  @Test
  void aStaleConversationIsForgottenAndThePromptStartsOver() {
    Wire replay = Replay.wire("stale");
    assertThat(replay.driver.arguments()).contains("--resume=stale");
    Replay.play(replay, "resume-stale", message -> {});
    assertThat(replay.startedOver).isTrue();
    assertThat(replay.conversation()).isEmpty();
    assertThat(replay.all(TurnCompleted.class)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'hologram'}",
        "{'kind':'assistant'}",
        "{'type':'system','subtype':'weather'}",
        "{'type':'assistant','message':'now a string'}",
        "{'type':'assistant','message':{'content':[{'type':'text','text':{'rich':true}}]}}",
        "{'type':'stream_event','event':{'type':'content_block_delta','delta':{'type':'audio'}}}",
        "{'type':'user','message':{'content':[{'type':'tool_result'}]}}"
      })
  void anUnknownOrChangedMessageIsKeptAsNative(String message) {
    Wire replay = Replay.wire(null);
    replay.hear(message);
    assertThat(replay.events).singleElement().isInstanceOf(Native.class);
  }

  @Test
  void anUnknownRequestIsRefusedSoThatTheTurnGoesOn() {
    Wire replay = Replay.wire(null);
    replay.hear("{'type':'control_request','request_id':'r','request':{'subtype':'hook'}}");
    assertThat(replay.lastSent().at("/response/subtype").asText()).isEqualTo("error");
  }

  @Test
  void afterAResumeTheResultOfABackgroundTaskDoesNotEndTheTurn() {
    assertThat(
            Replay.play(Replay.wire("earlier"), "background-resume", message -> {})
                .only(TurnCompleted.class)
                .text())
        .startsWith("First prompt: ");
  }

  @Test
  void aSteeringPromptThatGetsAResultOfItsOwnIsStillPartOfTheTurn() {
    Wire replay = Replay.of("steer-late");
    assertThat(replay.only(TurnCompleted.class).text()).isEqualTo("I thought, then answered.");
    assertThat(replay.tokens()).containsExactly("200 40 60");
  }

  @Test
  void aSubagentsCallsHaveAParentAndItsTokensCount() {
    Wire replay = Replay.of("subagent");
    List<ToolStarted> calls = replay.all(ToolStarted.class);
    assertThat(calls).extracting(ToolStarted::parent).containsExactly(null, calls.get(0).call());
    assertThat(replay.tokens()).containsExactly("400 80 120");
  }

  @Test
  void anEditHasItsDiff() {
    assertThat(Replay.of("edit").all(FileChanged.class))
        .endsWith(new FileChanged("a.txt", "modified", "@@ -1,1 +1,1 @@\n-one\n+two\n"));
  }

  @Test
  void aLevelOfReasoningThatTheCliWouldIgnoreIsRefused() {
    Wire wire = new Wire(ClaudeCode.module(), ClaudeDriver::new, null, null, null, "hihg");
    assertThatThrownBy(wire.driver::arguments).hasMessageContaining("Choose one of low, medium");
  }
}
