package dev.drover.modules.pi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.modules.Wire;
import org.junit.jupiter.api.Test;

class PiDriverTest {
  /** Three answers, a compaction, a full context that pi cannot compact, and a broken server. */
  private final Wire wire =
      new Wire(Pi.module(), PiDriver::new, null, null, null)
          .play("pi/compaction")
          .hear("{'type':'response','command':'prompt','success':true}");

  @Test
  void theContextIsToldWhenItChanges() {
    assertThat(wire.only(ContextUpdated.class).context()).isEqualTo(new ContextUsage(150, 128000L));
  }

  @Test
  void aCompactionIsAnEventAndItsTokensCount() {
    assertThat(wire.only(ContextCompacted.class))
        .isEqualTo(new ContextCompacted(false, 150L, 1352L));
    assertThat(wire.tokens()).containsExactly("500 100 150");
    assertThat(wire.all(Notice.class).get(0).text()).startsWith("Context overflow recovery failed");
  }

  @Test
  void aFailureHasItsKind() {
    assertThat(wire.only(TurnCompleted.class).error().kind()).isEqualTo(Failure.Kind.CONTEXT_FULL);
  }

  @Test
  void aServerThatDidNotStartIsNamedOnce() {
    assertThat(wire.play("pi/compaction").only(McpFailed.class))
        .isEqualTo(new McpFailed("broken", "spawn /nonexistent ENOENT"));
  }
}
