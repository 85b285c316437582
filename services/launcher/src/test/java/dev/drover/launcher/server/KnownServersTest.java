package dev.drover.launcher.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.UserRole;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnownServersTest {
  private static final KnownServers.SignIn WORK =
      new KnownServers.SignIn(
          URI.create("https://drover.example.com"),
          "ann",
          UserRole.MEMBER,
          Instant.EPOCH,
          "id",
          "drv_secret");

  @TempDir private Path data;

  @ParameterizedTest
  @CsvSource({
    "Drover.Example.com, https://drover.example.com",
    "HTTPS://ann:pw@drover.example.com:443/#/sessions, https://drover.example.com",
    "http://example.com:8080/Drover/?x=1, http://example.com:8080/Drover",
    "localhost:5243, http://localhost:5243",
    "127.0.0.1.example.com, https://127.0.0.1.example.com",
    "ftp://example.com,",
    "example.com:99999,",
    "two words,",
    "'',"
  })
  void aServerHasOneSpelling(String typed, URI expected) {
    assertThat(KnownServers.urlOf(typed).orElse(null)).isEqualTo(expected);
  }

  @Test
  void aTokenIsFoundOnlyForItsOwnServer() {
    KnownServers known = KnownServers.read(data).with(WORK);

    assertThat(List.of("drover.example.com", "https://DROVER.example.com:443/"))
        .allMatch(url -> known.find(url).isPresent());
    assertThat(
            List.of(
                "http://drover.example.com",
                "drover.example.com:444",
                "https://drover.example.com/other",
                "https://drover.example.com@evil.example",
                "https://drover.example.com.evil.example"))
        .noneMatch(url -> known.find(url).isPresent());
  }

  @Test
  void startingAServerSwitchesToItAndKeepsTheSignIns() throws IOException {
    KnownServers.update(data, known -> known.with(WORK).with(WORK));
    assertThat(KnownServers.read(data).inUse()).contains(WORK);

    KnownServers.switchToLocal(data);

    assertThat(KnownServers.read(data)).isEqualTo(new KnownServers(null, List.of(WORK)));
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(data.resolve("servers.json"))))
        .isEqualTo("rw-------");
  }

  @Test
  void aFileSavedByAnEditorIsReadAndADamagedOneIsNamedWithoutItsToken() throws IOException {
    String json = Json.text(KnownServers.read(data).with(WORK));
    Files.writeString(data.resolve("servers.json"), "\ufeff" + json + "\r\n");
    assertThat(KnownServers.read(data).inUse()).contains(WORK);

    for (String damaged :
        List.of(json.replace("\"drv_secret\"", "drv_secret"), "{\"servers\": [{}]}", "[]")) {
      Files.writeString(data.resolve("servers.json"), damaged);
      assertThatThrownBy(() -> KnownServers.read(data))
          .hasMessageContaining("servers.json is damaged")
          .hasMessageNotContaining("drv_");
    }
  }
}
