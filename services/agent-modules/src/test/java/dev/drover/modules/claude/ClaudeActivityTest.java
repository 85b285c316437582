package dev.drover.modules.claude;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import org.junit.jupiter.api.Test;

/** What the CLI does besides answering, from recordings of the real one on the model stub. */
class ClaudeActivityTest {
  private static final String INIT = "{'type':'system','subtype':'init'}";
  private static final String STARTED = "{'type':'command_lifecycle','state':'started'}";

  @Test
  void thePlanTheContextAndACompactionAreReported() {
    Wire replay = Replay.of("usage-compact");
    assertThat(replay.only(LimitsUpdated.class).limits())
        .extracting(PlanLimit::name, PlanLimit::usedPercent)
        .containsExactly(tuple("5 hours", 42.0), tuple("7 days", 30.0));
    assertThat(replay.only(ContextCompacted.class))
        .isEqualTo(new ContextCompacted(false, 150L, 2670L));
    assertThat(replay.all(ContextUpdated.class))
        .extracting(ContextUpdated::context)
        .containsExactly(new ContextUsage(150, 1_000_000L), new ContextUsage(2670, 1_000_000L));
  }

  @Test
  void aMissingMcpServerIsReportedOnceWithItsReason() {
    McpFailed failed = Replay.of("mcp").only(McpFailed.class);
    assertThat(failed.server()).isEqualTo("gone");
    assertThat(failed.message()).contains("ENOENT");
  }

  @Test
  void leavingAPlanAndChoosingAModelAreChangesButAFallbackIsNot() {
    assertThat(Replay.of("switches").all(AgentChanged.class))
        .containsExactly(new AgentChanged(null, "default"), new AgentChanged("haiku", null));
    assertThat(Replay.of("errors").all(AgentChanged.class)).isEmpty();
  }

  @Test
  void aCommandInTheBackgroundIsAJobAndASlowOneInTheForegroundIsNot() {
    Wire replay = Replay.of("job-and-slow-command");
    assertThat(replay.only(JobStarted.class).title()).isEqualTo("Nap");
    assertThat(replay.only(JobCompleted.class))
        .extracting(JobCompleted::id, JobCompleted::status)
        .containsExactly(replay.only(JobStarted.class).id(), "succeeded");
    assertThat(replay.all(Native.class)).isEmpty();
  }

  @Test
  void whatTheModelSaysAboutAJobIsCausedByItsCallAndIsNoPartOfTheNextAnswer() {
    Wire wire = Replay.of("job");
    String call = wire.only(JobStarted.class).call();
    wire.driver.prompt(Prompt.of("two"));
    wire.hear(INIT)
        .hear("{'type':'assistant','message':{'content':[{'type':'text','text':'It is done'}]}}")
        .hear("{'type':'result','result':'It is done','origin':{'kind':'task-notification'}}")
        .hear(STARTED)
        .hear(INIT)
        .hear("{'type':'result','result':''}");

    assertThat(wire.all(MessageCompleted.class))
        .extracting(wire.causes::get)
        .containsExactly(null, null, call, call);
    assertThat(wire.all(TurnCompleted.class)).hasSize(2).last().returns("", TurnCompleted::text);
  }

  @Test
  void aPromptThatJoinsTheRunOfAJobOwnsWhatFollows() {
    Wire wire = Replay.of("job").hear(INIT);
    wire.driver.prompt(Prompt.of("two"));
    wire.causes.clear();
    wire.hear(STARTED)
        .hear("{'type':'assistant','message':{'content':[{'type':'text','text':'Mine'}]}}")
        .hear("{'type':'result'}");
    assertThat(wire.causes).isEmpty();
    assertThat(wire.all(TurnCompleted.class)).last().returns("Mine", TurnCompleted::text);
  }
}
