package dev.drover.launcher.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.PlanLimit;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusTextTest {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

  @Test
  void aLimitThatHasResetHasNoFigure() {
    PlanLimit stale = new PlanLimit("5 hours", 100.0, NOW.minusSeconds(1));
    PlanLimit week = new PlanLimit("week", 41.6, NOW.plusSeconds(1));

    assertThat(StatusText.limit(stale, NOW))
        .startsWith("5 hours: not known since its reset at ")
        .doesNotContain("%");
    assertThat(StatusText.limit(week, NOW)).startsWith("week: 42% used, resets at ");
    assertThat(StatusText.fullest(List.of(stale, week, new PlanLimit("month", 7.0, null)), NOW))
        .contains("42% (week)");
  }

  @Test
  void aContextHasAShareOnlyIfItsWindowIsKnown() {
    assertThat(StatusText.context(new ContextUsage(50_000, 200_000L)))
        .isEqualTo("50,000 of 200,000 tokens (25%)");
    assertThat(StatusText.context(new ContextUsage(50_000, null))).isEqualTo("50,000 tokens");
  }
}
