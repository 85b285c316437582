package dev.drover.model.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.PromptId;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemarksTest {
  private static final Instant RESET = Instant.parse("2030-01-01T12:00:00Z");

  @Test
  void aFailureHasItsKindAndItsResetInTheReadersZone() {
    Failure quota = new Failure("api_error", "No more.", Failure.Kind.QUOTA, RESET);

    assertThat(Remarks.whyNot(TurnCompleted.failed(quota), ZoneId.of("Asia/Tokyo")))
        .isEqualTo("No more. (plan used up, resets at 2030-01-01 21:00:00 JST)");
    assertThat(Remarks.whyNot(TurnCompleted.failed("x", "Odd."), ZoneId.of("UTC")))
        .isEqualTo("Odd.");
  }

  @Test
  void whatHappensBesideTheConversationIsSaidButGaugesAreNot() {
    PromptSubmitted prompt = PromptSubmitted.of(new PromptId("p_1"), "Go on.", "controller");

    assertThat(
            Stream.<Payload>of(
                    prompt,
                    prompt.causedBy(Cause.LIMIT, RESET),
                    new PromptRescheduled(PromptRescheduled.Reason.REQUESTED, null, "ada"),
                    new McpFailed("docs", "refused"),
                    new ContextCompacted(true, 90_000L, 4_000L),
                    new JobStarted("b1", "npm test", null),
                    new JobCompleted("b1", "failed", null),
                    new AgentChanged(null, "plan"),
                    new ContextUpdated(new ContextUsage(1, 2L)),
                    new LimitsUpdated(List.of()))
                .flatMap(data -> Remarks.on(data).stream()))
        .containsExactly(
            "Drover waits until 2030-01-01 12:00:00 UTC, and then goes on.",
            "The wait was ended by ada.",
            "MCP server 'docs' failed, so the agent lacks its tools: refused",
            "The agent compacted its context, which was full, from 90,000 to 4,000 tokens.",
            "Background job b1 started: npm test",
            "Background job b1 failed.",
            "The agent switched to mode plan.");
  }
}
