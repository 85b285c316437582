package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.event.Blob;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Neither reading a session nor a flood of its agent's output makes its history grow unchecked. */
@Tag("slow")
class StoredResultsIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure(
                """
                retention: {interval: 500ms}
                limits: {sessionOutput: 1MiB}
                agents:
                  shell: {protocol: oneshot, command: [sh]}
                  flood: {protocol: lines, command: [seq, 200000]}
                """);
    server = machine.serve();
  }

  @Test
  void aDownloadLeavesNothingStored() {
    Watched session = server.start("shell");
    PromptId turn = session.prompt("seq 1000 >numbers");
    session.endOf(turn);
    String id = session.id.value();

    assertThat(machine.drover("diff", id).succeeds()).contains("+1000\n");
    assertThat(server.client.diff(session.id, DiffScope.ALL.withTurn(turn))).isNotEmpty();
    assertThat(server.client.changes(session.id, DiffScope.ALL).files()).hasSize(1);
    assertThat(machine.drover("export", id).succeeds()).contains("seq 1000");

    Eventually.patiently().until(() -> blobsOf(session.id), List::isEmpty);
  }

  @Test
  void aDownloadThatIsCutOffLeavesNothingStored() throws IOException {
    Watched session = server.start("shell");
    // More than the sockets' buffers hold.
    session.turn("seq 1500000 >numbers");

    try (Socket socket = new Socket(server.url.getHost(), server.url.getPort())) {
      String request =
          "GET %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n"
              .formatted(session.path("/diff"), server.url.getAuthority(), server.token);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).endsWith(" 200");
    }

    Eventually.patiently().until(() -> blobsOf(session.id), List::isEmpty);
  }

  @Test
  void aBlobThatIsHandedOutGoesWithinADayButNotATasksDiffOrAnAttachedCopy() {
    JsonNode task =
        server.post("/v1/tasks", "{'agent':'shell','payload':'seq 9 >n','wait':'60s'}").json();
    SessionId id = new SessionId(task.path("id").asText());
    Blob lasting = Json.convert(task.path("diff"), Blob.class);
    Blob diff;
    Blob export;
    try (Frames socket = server.socket()) {
      diff = Json.convert(socket.ask("diff", "'session':'%s'", id).path("result"), Blob.class);
      export = Json.convert(socket.ask("export", "'session':'%s'", id).path("result"), Blob.class);
    }
    byte[] patch = server.client.download(diff);
    assertThat(server.client.download(diff)).isEqualTo(patch);
    assertThat(server.client.diff(id)).isEqualTo(patch);
    assertThat(server.client.download(export)).isNotEmpty();
    String attaching = "{'agent':'shell','prompt':'true','attachments':[" + Json.text(diff) + "]}";
    SessionId reviewer = new SessionId(server.post("/v1/sessions", attaching).text("id"));

    long dayAgo = System.currentTimeMillis() - Duration.ofHours(23).toMillis();
    blobsOf(reviewer).forEach(file -> file.setLastModified(dayAgo));
    blobsOf(id).forEach(file -> file.setLastModified(dayAgo));

    Eventually.patiently().until(() -> blobsOf(id), files -> files.size() == 1);
    assertThat(server.get("/v1/blobs/" + diff.blob()).problem()).isEqualTo("404 blob_not_found");
    assertThat(server.client.download(lasting)).isEqualTo(patch);
    assertThat(blobsOf(reviewer)).singleElement().matches(file -> file.length() == patch.length);
  }

  @Test
  void theCommandLineSaysThatAnAgentPassedTheOutputLimit() {
    Program turn = machine.drover("run", "--scratch", "shell", "yes").finish();
    assertThat(turn.exitCode()).isEqualTo(1);
    assertThat(turn.err()).contains("limits.sessionOutput (1MiB)", "The turn was ended");

    Program lines = machine.drover("run", "--scratch", "flood", "go").finish();
    assertThat(lines.err()).contains("limits.sessionOutput (1MiB)", "The session is stopped");
    assertThat(lines.exitCode()).isEqualTo(1);
  }

  private static List<File> blobsOf(SessionId session) {
    return Disk.children(machine.data.resolve("blobs/sessions/" + session + "/blobs")).stream()
        .map(Path::toFile)
        .toList();
  }
}
