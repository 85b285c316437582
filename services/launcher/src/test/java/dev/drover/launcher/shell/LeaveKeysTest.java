package dev.drover.launcher.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LeaveKeysTest {
  private final LeaveKeys leave = new LeaveKeys();

  @Test
  void aTildeAndAFullStopLeaveOnlyAtTheStartOfALine() {
    assertThat(type("a~.\r")).isEqualTo("a~.\r");
    assertThat(type("~")).isEmpty();
    assertThat(leave.wereTyped()).isFalse();

    assertThat(type(".more")).isEmpty();
    assertThat(leave.wereTyped()).isTrue();
  }

  @Test
  void anyOtherKeyBringsTheTildeAlongAndTwoTildesAreOne() {
    assertThat(type("~/bin/é\r~\r~~.")).isEqualTo("~/bin/é\r~\r~.");
    assertThat(leave.wereTyped()).isFalse();
  }

  private String type(String keys) {
    byte[] bytes = keys.getBytes(UTF_8);
    return new String(leave.filter(bytes, bytes.length), UTF_8);
  }
}
