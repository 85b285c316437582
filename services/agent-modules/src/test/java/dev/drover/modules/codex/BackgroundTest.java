package dev.drover.modules.codex;

import static dev.drover.modules.codex.CodexDriverTest.inTurn;
import static dev.drover.modules.codex.CodexDriverTest.wire;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.modules.Wire;
import org.junit.jupiter.api.Test;

/** What Codex does without being asked is an event. */
class BackgroundTest {
  @Test
  void aCommandThatOutlastsItsTurnIsAJobOfThatTurn() {
    Wire wire = wire(null).play("codex/background");
    String call = wire.only(ToolStarted.class).call();

    assertThat(wire.only(JobStarted.class))
        .isEqualTo(new JobStarted(call, "/bin/bash -lc 'touch x; sleep 2'", call));
    assertThat(wire.only(JobCompleted.class))
        .isEqualTo(new JobCompleted(call, "succeeded", "It exited with code 0."));
    assertThat(wire.events)
        .extracting(Payload::type)
        .containsSubsequence("job.started", "turn.completed", "job.completed");
  }

  @Test
  void aSubagentIsOneJob() {
    Wire wire = wire(null).play("codex/subagent");
    String call = wire.only(ToolStarted.class).call();

    assertThat(wire.only(JobStarted.class))
        .isEqualTo(new JobStarted(call, "Subagent /root/look", call));
    assertThat(wire.only(JobCompleted.class)).isEqualTo(new JobCompleted(call, "succeeded", null));
  }

  @Test
  void aSubagentThatFailsEndsItsJobAndItsCall() {
    Wire wire =
        inTurn()
            .hear(
                "{'method':'item/completed','params':{'threadId':'t','item':{'type':'subAgentActivity','id':'c','kind':'started','agentThreadId':'s','agentPath':'/root/a'}}}")
            .hear(
                "{'method':'turn/completed','params':{'threadId':'s','turn':{'id':'2','status':'failed','error':{'message':'No'}}}}");

    assertThat(wire.only(JobCompleted.class)).isEqualTo(new JobCompleted("c", "failed", "No"));
    assertThat(wire.only(ToolCompleted.class)).isEqualTo(new ToolCompleted("c", "failed"));
    assertThat(wire.all(TurnCompleted.class)).isEmpty();
  }

  @Test
  void eachTurnThatAGoalBeginsIsAJobAndNoTurnOfTheSession() {
    assertThat(wire(null).play("codex/goal").events)
        .extracting(Payload::type)
        .filteredOn(type -> type.startsWith("job.") || type.startsWith("turn."))
        .containsExactly(
            "turn.completed", "job.started", "job.completed", "job.started", "job.completed");
  }

  @Test
  void aCompactionHasItsSizesAndTheContextIsReportedOnlyWhenItChanges() {
    Wire wire = wire(null).play("codex/compaction");

    assertThat(wire.only(ContextCompacted.class))
        .isEqualTo(new ContextCompacted(true, 150L, 5673L));
    assertThat(wire.all(ContextUpdated.class))
        .extracting(update -> update.context().usedTokens())
        .containsExactly(150L, 5673L, 150L);
  }

  @Test
  void aContextThatOverflowsIsFull() {
    Wire wire =
        inTurn()
            .hear(
                "{'method':'thread/tokenUsage/updated','params':{'threadId':'t','tokenUsage':{'total':{'totalTokens':900,'inputTokens':0},'last':{'totalTokens':7},'modelContextWindow':900}}}");

    assertThat(wire.only(ContextUpdated.class).context()).isEqualTo(new ContextUsage(900, 900L));
  }

  @Test
  void aFailedMcpServerIsReportedOnce() {
    String status =
        "{'method':'mcpServer/startupStatus/updated','params':{'threadId':'%s','name':'gone','status':'%s','error':'No such file'}}";
    Wire wire =
        inTurn()
            .hear(status.formatted("t", "starting"))
            .hear(status.formatted("t", "failed"))
            .hear(status.formatted("subagent", "failed"));

    assertThat(wire.only(McpFailed.class)).isEqualTo(new McpFailed("gone", "No such file"));
  }

  @Test
  void anotherModelForOneTurnIsANoticeAndNoChange() {
    Wire wire =
        inTurn()
            .hear(
                "{'method':'model/rerouted','params':{'threadId':'t','fromModel':'m','toModel':'safer'}}");

    assertThat(wire.only(Notice.class).text()).contains("with safer, in place of m");
    assertThat(wire.all(AgentChanged.class)).isEmpty();
  }
}
