package dev.drover.launcher.compat;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Access;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What releases have stored opens whole. {@code compat/record.sh} made each data directory. */
class StoredDataIT {
  static Stream<Arguments> fixtures() {
    return Disk.children(Machine.CHECKOUT.resolve("compat/data")).stream()
        .flatMap(zip -> Stream.of(Arguments.of(zip, false), Arguments.of(zip, true)));
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void itOpensAndGoesOn(Path zip, boolean fromLogAndCheckpointsAlone, @TempDir Path directory)
      throws IOException {
    try (Machine machine = new Machine(directory)) {
      unpack(zip, machine.home);
      Files.move(machine.home.resolve("data"), machine.data);
      if (fromLogAndCheckpointsAlone) {
        Stream.of("gateway", "worker").map(machine.data::resolve).forEach(Disk::delete);
      }
      Server server = machine.serve();

      List<SessionView> sessions = server.client.sessions(List.of()).sessions();
      assertThat(sessions)
          .hasSize(
              (int)
                  Disk.children(machine.home.resolve("said")).stream()
                      .filter(file -> file.toString().endsWith(".json"))
                      .count());
      for (SessionView session : sessions) {
        List<JsonNode> then =
            Json.parseObject(
                    Files.readAllBytes(machine.home.resolve("said/" + session.id() + ".json")))
                .path("events")
                .valueStream()
                .toList();
        assertThat(
                server
                    .get("/v1/sessions/" + session.id() + "/events?limit=1000")
                    .json()
                    .path("events")
                    .valueStream()
                    .limit(then.size()))
            .containsExactlyElementsOf(then)
            .isNotEmpty();
      }
      sessions.stream()
          .filter(session -> session.options().recovery() != null)
          .forEach(
              waited ->
                  server
                      .watch(waited.id())
                      .first(
                          event ->
                              event.data() instanceof TurnCompleted end
                                  && String.valueOf(end.text()).startsWith("The limit has reset")));
      SessionView first = sessions.get(sessions.size() - 1);
      assertThat(sessions.get(sessions.size() - 2).state()).isEqualTo(SessionState.STOPPED);
      assertThat(server.get("/v1/search?q=second").json().path("hits")).isNotEmpty();
      assertThat(server.get("/v1/projects/shop").text("instructions")).isEqualTo("Be brief.");
      assertThat(server.answer(NewSession.of("keyed"), "x")).isEqualTo("23");
      assertSaidAgain(server, "/v1/webhooks", machine.home.resolve("said/webhooks"));
      assertSaidAgain(
          server, "/v1/webhooks/ci/deliveries", machine.home.resolve("said/deliveries"));
      assertSaidAgain(server, "/v1/teams/web", machine.home.resolve("said/team"));
      if (Files.exists(machine.home.resolve("said/batch"))) {
        assertUnattendedWorkIsKept(server, machine.home.resolve("said"));
      }

      Path token = machine.home.resolve("said/token");
      assertThat(first.sharedWith())
          .isEqualTo(Files.exists(token) ? Map.of("ann", Access.CONTROL) : Map.of());
      Watched resumed =
          (Files.exists(token) ? server.with(Files.readString(token).strip()) : server)
              .watch(first.id());
      resumed.turn("new words");
      assertThat(resumed.file("drover-demo.md")).contains("first words", "new words");
    }
  }

  /** An automation's runs are not compared, as they expire. */
  private static void assertUnattendedWorkIsKept(Server server, Path said) {
    JsonNode batch = Json.parseObject(Disk.read(said.resolve("batch")));
    assertThat(server.get("/v1/batches/" + batch.path("id").asText()).json()).isEqualTo(batch);
    JsonNode automation = Json.parseObject(Disk.read(said.resolve("automation")));
    assertThat(List.of("schedule", "task", "paused"))
        .allSatisfy(
            field ->
                assertThat(server.get("/v1/automations/nightly").json().findValue(field))
                    .isNotNull()
                    .isEqualTo(automation.findValue(field)));
    assertThat(server.get("/v1/audit").json().path("entries"))
        .containsAll(Json.parseObject(Disk.read(said.resolve("audit"))).path("entries"))
        .isNotEmpty();
  }

  /** If the release had the route. */
  private static void assertSaidAgain(Server server, String route, Path said) throws IOException {
    if (Files.exists(said)) {
      assertThat(server.get(route).json()).isEqualTo(Json.parseObject(Files.readAllBytes(said)));
    }
  }

  private static void unpack(Path zip, Path directory) throws IOException {
    try (ZipFile archive = new ZipFile(zip.toFile())) {
      for (ZipEntry entry : Collections.list(archive.entries())) {
        if (entry.isDirectory()) {
          Files.createDirectories(directory.resolve(entry.getName()));
        } else {
          Files.copy(archive.getInputStream(entry), directory.resolve(entry.getName()));
        }
      }
    }
  }
}
