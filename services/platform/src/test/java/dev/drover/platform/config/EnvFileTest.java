package dev.drover.platform.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvFileTest {
  private static final Path FILE = Path.of(".env");

  @TempDir private Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "A=b c#d\nE=",
        "\uFEFFA=b c#d\r\nE=\r\n",
        "# it's a note\n\n\texport\tA = \"b c#d\" # why\nE= # none\n",
        "A=old\nE=''\rA='b c#d'  ",
        "export A=b c#d\t# why\nE=\"\""
      })
  void everySpellingGivesTheSame(String text) throws IOException {
    assertThat(EnvFile.read(Files.writeString(directory.resolve(FILE), text), (name, value) -> {}))
        .isEqualTo(Map.of("A", "b c#d", "E", ""));
  }

  @Test
  void onlyDoubleQuotesHaveEscapesAndNothingIsExpanded() {
    assertThat(
            EnvFile.parse("A=\"x\\n\\\"\\d $HOME\"\nB='x\\n\r\ny'\nC=C:\\new=$(id)\nD=#fff", FILE))
        .isEqualTo(
            Map.of("A", "x\n\"\\d $HOME", "B", "x\\n\ny", "C", "C:\\new=$(id)", "D", "#fff"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2",
        "B: hunter2",
        "1B=hunter2",
        "B=\"hunter2\nC=d",
        "B='x' hunter2",
        "B=“hunter2”",
        "B=hunter2\0"
      })
  void aMistakeIsReportedByItsLineAndNotQuoted(String line) {
    assertThatThrownBy(() -> EnvFile.parse("A=b\n" + line, FILE))
        .hasMessageStartingWith(".env, line 2: ")
        .hasMessageNotContaining("hunter2");
  }
}
