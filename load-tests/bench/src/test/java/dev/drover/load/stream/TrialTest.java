package dev.drover.load.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A figure counts only if the client would have noticed a fault. */
class TrialTest {
  private static final Load LOAD = Load.lines(Duration.ofSeconds(1));

  private static String message(char mark, int number) {
    return "%c%010d %016d%s".formatted(mark, number, 0, Load.FILLER).substring(0, LOAD.size());
  }

  private static List<Channel> giving(String... pieces) {
    AtomicReference<Channel> channel = new AtomicReference<>();
    channel.set(
        new Channel(
            load -> {
              for (String piece : pieces) {
                String event = "{\"type\":\"output\",\"data\":{\"lines\":[\"" + piece + "\"]}}";
                channel.get().onJson(event.getBytes(UTF_8));
              }
            }));
    return List.of(channel.get());
  }

  @Test
  void messagesMayComeInAnyPieces() {
    String all = message('~', 0) + message('~', 1) + message('$', 2);
    assertThat(Trial.run(LOAD, giving(all.substring(0, 5), all.substring(5))).received())
        .isEqualTo(2);
  }

  @Test
  void aLostMessageFailsTheRunUnlessLossIsCounted() {
    String[] pieces = {message('~', 1), message('$', 3)};
    assertThatThrownBy(() -> Trial.run(LOAD, giving(pieces))).hasMessage("2 messages were lost.");
    assertThat(Trial.runLossy(LOAD, giving(pieces)).lost()).isEqualTo(2);
  }

  @Test
  void aRepeatedMessageFailsTheRun() {
    assertThatThrownBy(() -> Trial.runLossy(LOAD, giving(message('~', 0), message('~', 0))))
        .hasRootCauseMessage("Message 0 came after 0.");
  }

  @Test
  void aChangedLetterFailsTheRun() {
    assertThatThrownBy(() -> Trial.runLossy(LOAD, giving(message('~', 0).replace("lock", "lack"))))
        .hasMessageContaining("A message is damaged");
  }
}
