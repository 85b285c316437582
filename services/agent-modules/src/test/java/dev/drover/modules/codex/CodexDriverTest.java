package dev.drover.modules.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CodexDriverTest {
  private static final String THREAD = "'result':{'thread':{'id':'t'},'model':'m'}";

  /**
   * Codex gives a reset on the same day as a bare time, so a recording reads right only on its day.
   */
  private static final Clock RECORDED =
      Clock.fixed(Instant.parse("2026-12-31T12:00:00Z"), ZoneOffset.UTC);

  static Wire wire(String conversation) {
    return new Wire(
        Codex.module(),
        port -> new CodexDriver(port, Provider.from(Map.of()), RECORDED),
        conversation,
        null,
        null);
  }

  static Wire initialized(String conversation) {
    Wire wire = wire(conversation);
    wire.driver.prompt(Prompt.of("go"));
    return wire.reply("initialize", "'result':{}");
  }

  static Wire inTurn() {
    return initialized(null)
        .reply("thread/start", THREAD)
        .reply("turn/start", "'result':{'turn':{'id':'1'}}");
  }

  static String completed(String thread, String turn) {
    return "{'method':'turn/completed','params':{'threadId':'%s','turn':{'id':'%s','status':'completed'}}}"
        .formatted(thread, turn);
  }

  @Test
  void aWriteIsApprovedAndHasItsDiffs() {
    Wire wire = wire(null).play("codex/file-write");
    assertThat(wire.only(InteractionRequested.class).title())
        .isEqualTo("Edit /workspace/hello.txt");
    assertThat(wire.only(InteractionRequested.class).changes())
        .isEqualTo(wire.all(FileChanged.class));
    assertThat(wire.only(FileChanged.class).diff()).isEqualTo("@@ -0,0 +1,1 @@\n+hello world\n");
    assertThat(wire.only(TurnCompleted.class).diff().blob()).startsWith("diff --git a/hello.txt");
    assertThat(wire.tokens()).containsExactly("200 40 60");
  }

  @Test
  void reasoningAndPlansAreNeutral() {
    assertThat(wire(null).play("codex/thinking").only(ReasoningCompleted.class).text())
        .isEqualTo("Let me think about this.");
    assertThat(wire(null).play("codex/todo").only(PlanUpdated.class).items())
        .extracting(PlanUpdated.Item::status)
        .containsExactly("completed", "in_progress", "pending");
  }

  @Test
  void aResumeRepeatsOldTotalsWhichAreNotCountedAgain() {
    Wire wire = wire("earlier").play("codex/resume");
    assertThat(wire.tokens()).containsExactly("100 20 30");
    assertThat(wire.all(Native.class))
        .extracting(kept -> kept.message().path("method").asText())
        .contains("thread/goal/cleared");
  }

  @Test
  void aSubagentIsACallThatMayOutlastTheTurnAndNeverEndsIt() {
    Wire wire = wire(null).play("codex/subagent");
    String call = wire.only(ToolStarted.class).call();
    assertThat(wire.only(TurnCompleted.class).text()).startsWith("The tool said");
    assertThat(wire.only(ToolOutput.class))
        .isEqualTo(new ToolOutput(call, "Hello from the stub: naïve café, 日本語, 🚀 done.\n"));
    assertThat(wire.only(ToolCompleted.class)).isEqualTo(new ToolCompleted(call, "succeeded"));
    assertThat(inTurn().hear(completed("subagent", "1")).all(TurnCompleted.class)).isEmpty();
  }

  @Test
  void anInterruptCancelsAnOpenApproval() {
    Wire wire = wire(null).play("codex/interrupt-approval");
    assertThat(wire.only(TurnCompleted.class).status()).isEqualTo(TurnStatus.INTERRUPTED);
    assertThat(wire.only(InteractionResolved.class).decision()).isEqualTo(Decision.CANCELLED);
  }

  @Test
  void anErrorThatIsRetriedIsOnlyANotice() {
    Wire wire =
        inTurn()
            .hear(
                "{'method':'error','params':{'threadId':'t','willRetry':true,'error':{'message':'Reconnecting 1/5'}}}")
            .hear(completed("t", "1"));
    assertThat(wire.only(Notice.class).text()).isEqualTo("Reconnecting 1/5");
    assertThat(wire.only(TurnCompleted.class).status()).isEqualTo(TurnStatus.SUCCEEDED);
  }

  @Test
  void aStaleThreadIsReplacedButOneThatIsOnlyBusyIsKept() {
    Wire stale =
        initialized("old")
            .reply("thread/resume", "'error':{'message':'no rollout found for thread id old'}")
            .reply("thread/start", THREAD);
    assertThat(stale.conversation()).contains("t");
    assertThat(stale.all(Notice.class)).hasSize(1);

    Wire busy =
        initialized("old")
            .reply(
                "thread/resume", "'error':{'message':'thread old already has an active writer'}");
    assertThat(busy.failure).hasMessageContaining("active writer");
    assertThat(busy.conversation()).contains("old");
  }

  @Test
  void onlyAThreadThatNamesNoProviderIsGivenThePresentOneAndOnlyOnce() {
    String refusal =
        "'error':{'message':'not configured','data':{'type':'modelProviderNotConfigured','modelProvider':'%s'}}";
    Map.of("'own'", "own", "null", "openai")
        .forEach(
            (configured, named) -> {
              Wire wire = initialized("t");
              assertThat(wire.lastSent().path("params").has("modelProvider")).isFalse();
              wire.reply("thread/resume", refusal.formatted(""))
                  .reply(
                      "config/read", "'result':{'config':{'model_provider':" + configured + "}}");
              assertThat(wire.lastSent().at("/params/modelProvider").asText()).isEqualTo(named);
              assertThat(wire.lastSent().at("/params/approvalsReviewer").asText())
                  .isEqualTo("user");
              assertThat(wire.reply("thread/resume", refusal.formatted("")).failure)
                  .hasMessageContaining("not configured");
            });

    assertThat(initialized("t").reply("thread/resume", refusal.formatted("gone")).failure)
        .hasMessageContaining("not configured");
  }

  @Test
  void aSteeringPromptThatComesTooLateStillRunsOnceInItsTurn() {
    Wire wire = inTurn();
    wire.driver.steer(Prompt.of("also this"));
    wire.hear(completed("t", "1")).reply("turn/steer", "'error':{'message':'no active turn'}");
    assertThat(wire.all(TurnCompleted.class)).isEmpty();
    assertThat(wire.lastSent().at("/params/input/0/text").asText()).isEqualTo("also this");

    wire.reply("turn/start", "'result':{'turn':{'id':'2'}}").hear(completed("t", "2"));
    assertThat(wire.all(TurnCompleted.class)).hasSize(1);
  }

  @Test
  void anInterruptThatOvertakesTheTurnsStartFollowsIt() {
    Wire wire = initialized(null).reply("thread/start", THREAD);
    wire.driver.interrupt();
    wire.reply("turn/start", "'result':{'turn':{'id':'1'}}");
    assertThat(wire.lastSent().at("/params/turnId").asText()).isEqualTo("1");
  }

  @Test
  void planModeKeepsTheLevelOfReasoning() {
    Wire wire =
        new Wire(
            Codex.module(),
            port -> new CodexDriver(port, Provider.from(Map.of()), RECORDED),
            null,
            null,
            "plan",
            "high");
    wire.driver.prompt(Prompt.of("go"));
    wire.reply("initialize", "'result':{}").reply("thread/start", THREAD);
    assertThat(wire.lastSent().at("/params/collaborationMode/settings/reasoning_effort").asText())
        .isEqualTo("high");
  }
}
