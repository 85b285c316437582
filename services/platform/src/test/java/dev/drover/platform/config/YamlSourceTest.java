package dev.drover.platform.config;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlSourceTest {
  private final YamlSource source = new YamlSource(Path.of("drover.yaml"), Map.of());

  @ParameterizedTest
  @ValueSource(strings = {"&t {<<: *t}", "a: &t {x: 1, <<: [*t]}", "a: &t {b: {<<: *t}}"})
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aValueThatHoldsItselfIsRefusedWithItsLine(String yaml) {
    assertThatThrownBy(() -> source.parse("# settings\n" + yaml))
        .hasMessageStartingWith("drover.yaml, line 2: This alias is inside the value");
  }

  @Test
  void aFinishedValueCanBeMerged() {
    assertThatCode(() -> source.parse("a: &t {x: 1}\nb: &u {<<: *t}\nc: [*u]"))
        .doesNotThrowAnyException();
  }
}
