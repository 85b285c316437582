package dev.drover.gateway.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.CapturedLog;
import java.util.List;
import org.junit.jupiter.api.Test;

class MissingStretchesTest {
  @Test
  void theLogNamesEachStretchOnce() {
    MissingStretches missing = new MissingStretches();
    assertThat(missing.any()).isFalse();

    try (CapturedLog log = new CapturedLog()) {
      List.of("lacks 125.zst", "lacks 294.zst", "lacks 125.zst").forEach(missing::note);

      assertThat(log.linesWith("125.zst")).hasSize(1);
      assertThat(log.linesWith("294.zst")).hasSize(1);
    }
    assertThat(missing.any()).isTrue();
  }
}
