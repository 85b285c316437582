package dev.drover.model.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Payload.Output;
import dev.drover.model.json.Json;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ByteScanTest {
  @Test
  void everyByteIsJudgedRightlyAtEveryPlace() {
    for (int length = 1; length <= 17; length++) {
      for (int place = 0; place < length; place++) {
        for (int value = 0; value < 256; value++) {
          byte[] bytes = new byte[length];
          Arrays.fill(bytes, (byte) ' ');
          bytes[place] = (byte) value;

          assertThat(ByteScan.hasControl(bytes)).isEqualTo(value < ' ');
          assertThat(ByteScan.isPlain(bytes))
              .isEqualTo(value >= ' ' && value < 128 && "\"\\?".indexOf(value) < 0);
        }
      }
    }
  }

  @Test
  void aLineIsWrittenAsAnyOtherTextIs() {
    List<String> lines =
        List.of(
            "",
            "plain",
            "why?",
            "a \"b\" \\",
            "\t\0\177",
            "é",
            "€",
            "😀",
            "\ud83d",
            "x".repeat(9000));

    assertThat(Json.text(new Output(Channel.STDOUT, lines, false)))
        .isEqualTo("{\"stream\":\"stdout\",\"lines\":" + Json.text(lines) + "}");
  }
}
