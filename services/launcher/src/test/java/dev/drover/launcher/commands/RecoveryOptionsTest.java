package dev.drover.launcher.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Recovery;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class RecoveryOptionsTest {
  private static final Recovery BEFORE =
      new Recovery(Duration.ofHours(1), List.of(new AgentChoice("old", null)));

  private static Recovery after(String... flags) {
    RecoveryOptions options = new RecoveryOptions();
    new CommandLine(options).parseArgs(flags);
    return options.over(BEFORE);
  }

  @Test
  void eachFlagKeepsTheOtherPart() {
    assertThat(after("--wait-for-limits=6h"))
        .isEqualTo(new Recovery(Duration.ofHours(6), BEFORE.fallback()));
    assertThat(after("--fallback=a", "--fallback=b:qwen3:8b"))
        .isEqualTo(
            new Recovery(
                BEFORE.maxWait(),
                List.of(new AgentChoice("a", null), new AgentChoice("b", "qwen3:8b"))));
    assertThat(after("--no-recovery")).isEqualTo(Recovery.NONE);
    assertThat(after()).isNull();
  }

  @Test
  void aFallbackNeedsItsAgent() {
    assertThatThrownBy(() -> after("--fallback=:big")).hasMessageContaining("AGENT:MODEL");
  }
}
