package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonFileTest {
  @TempDir private Path folder;

  @Test
  void readsAFileAsWindowsSavesIt() throws IOException {
    for (Charset charset : new Charset[] {UTF_8, UTF_16LE}) {
      assertThat(read("\uFEFF{\r\n\"name\": \"Zoë\"\r\n}\r\n", charset))
          .isEqualTo(Json.object().put("name", "Zoë"));
    }
  }

  @Test
  void namesTheLineOfAMistake() {
    assertThatThrownBy(() -> read("{\"a\": 1,\n\"a\": 2}", UTF_8))
        .hasMessageContainingAll("line 2", "Duplicate");
    assertThatThrownBy(() -> read("{\"a\": 1}\n\n{\"a\": 2}", UTF_8))
        .hasMessageContaining("line 3");
    assertThatThrownBy(() -> read("{\"a\": 1,}", UTF_8)).hasMessageContaining("trailing commas");
    assertThatThrownBy(() -> read("", UTF_8)).hasMessageContaining("must hold a JSON object");
  }

  private JsonNode read(String text, Charset charset) throws IOException {
    return JsonFile.objectIn(Files.writeString(folder.resolve("file.json"), text, charset));
  }
}
