package dev.drover.platform.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileNamesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "caf\303\251",
        "caf\351",
        "\357\277\275",
        "a+b %41\n\351$1\\",
        "\377/caf\303\251/",
        "../\351",
        "/\351/x"
      })
  void anyBytesComeBackFromAStringAndFromALink(String latin1, @TempDir Path directory)
      throws IOException {
    byte[] bytes = latin1.getBytes(ISO_8859_1);
    String text = Json.read(Json.bytes(FileNames.decode(bytes)), String.class);
    Path link = Files.createSymbolicLink(directory.resolve("link"), FileNames.toPath(text));

    assertThat(FileNames.encode(text)).isEqualTo(bytes);
    assertThat(FileNames.of(Files.readSymbolicLink(link))).isEqualTo(text);
    assertThat(FileNames.split(FileNames.join(List.of(text, "next"))))
        .containsExactly(text, "next");
  }

  @Test
  void onlyTheNameThatIsNotTextIsEscaped() {
    assertThat(FileNames.display(FileNames.decode("caf\303\251/caf\351".getBytes(ISO_8859_1))))
        .isEqualTo("café/caf\\xe9");
  }
}
