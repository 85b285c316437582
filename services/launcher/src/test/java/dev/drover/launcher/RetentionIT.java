package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionView;
import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Events are trimmed within seconds here, where the default keeps them for months. */
@Tag("slow")
class RetentionIT {
  @AutoClose private Machine machine;

  private Server serve(Path directory, String retention) {
    machine = machine != null ? machine : new Machine(directory);
    return machine
        .configure(
            """
        agents: {shell: {protocol: oneshot, command: [sh]}}
        kafka: {partitions: 2}
        sessions: {idleTimeout: 200ms}
        retention: {interval: 200ms, %s}
        """
                .formatted(retention))
        .serve();
  }

  private List<String> stored(Watched session) {
    return Disk.children(machine.data.resolve("blobs/sessions/" + session.id + "/checkpoints"))
        .stream()
        .map(file -> file.getFileName().toString())
        .toList();
  }

  @Test
  void aGatewayWithAnEmptyDiskRebuildsItselfAfterTheHeadOfTheLogIsGone(@TempDir Path directory) {
    Server first = serve(directory, "events: 2s, workspaces: 1s");
    Watched before = first.start("shell");
    before.turn("echo one >file");
    before.turn("echo two >file");
    // Its snapshot takes several records, as prompts wait in it.
    Watched large = first.start(NewSession.of("shell").withWorkerSelector(Map.of("no", "where")));
    IntStream.range(0, 3).forEach(i -> large.prompt("#".repeat(800_000)));
    Watched stopped = first.start("shell");
    stopped.stop();

    Eventually.patiently()
        .until(() -> !Files.exists(machine.data.resolve("worker/sessions/" + before.id)));
    for (Watched session : List.of(before, large, stopped)) {
      Eventually.patiently()
          .until(() -> first.get(session.path("/events")).json().path("events").isEmpty());
    }
    String latest = first.client.session(before.id).checkpoint().toString();
    Eventually.patiently()
        .until(
            () -> stored(before),
            names ->
                names.stream()
                    .filter(name -> name.endsWith(".json.gz"))
                    .toList()
                    .equals(List.of(latest + ".json.gz")));
    List<SessionView> views = first.client.sessions(List.of()).sessions();
    // A broker that is killed may forget a trim of the last minute, and the next round repeats it.
    first.process.close();
    Disk.delete(machine.data.resolve("gateway"));

    Server second = serve(directory, "events: forever");
    assertThat(second.client.sessions(List.of()).sessions()).isEqualTo(views).hasSize(3);
    long end = second.client.session(before.id).lastSeq();
    assertThat(second.get(before.path("/events?after=" + (end - 1))).problem())
        .isEqualTo("410 cursor_expired");
    assertThat(second.get(before.path("/events?after=" + end)).status()).isEqualTo(200);
    assertThat(machine.drover("logs", before.id.value()).finish().err()).contains("no longer kept");
    Program follower = machine.drover("logs", "--follow", before.id.value());
    follower.awaitPrinted("(no longer kept)");
    assertThat(machine.drover("send", "--wait", before.id.value(), "cat file").succeeds())
        .isEqualTo("two\n");
    follower.awaitPrinted("(two)");
    assertThat(follower.err()).containsOnlyOnce("no longer kept");
    assertThat(machine.drover("trace", before.id.value()).succeeds())
        .contains("turn.completed")
        .doesNotContain("session.created", "unknown_session");
    assertThat(machine.drover("logs", "--follow", stopped.id.value()).succeeds()).isEmpty();
  }

  @Test
  void aDeletedOrExpiredSessionLeavesNothingOutsideKafka(@TempDir Path directory) {
    Server server = serve(directory, "sessions: 5s");
    String secret = "word-" + Ids.random();
    Watched deleted =
        server.start(
            NewSession.of("shell")
                .withPrompt(
                    "echo "
                        + secret
                        + " | tee "
                        + secret
                        + "; sleep 600 # "
                        + "x".repeat(950_000)));
    deleted.awaitPrinted(secret);
    Watched expiring = server.start("shell");
    expiring.turn("echo " + secret + " | tee file");
    Callable<String> holders =
        () ->
            machine
                .exec(
                    "sh",
                    "-c",
                    "cd ~/.drover; grep -rl "
                        + secret
                        + " gateway worker blobs; find blobs worker -path '*/s_*'")
                .finish()
                .out();
    assertThat(machine.data.resolve("blobs/sessions/" + deleted.id)).isNotEmptyDirectory();

    assertThat(server.send(server.request(deleted.path("")).DELETE().build()).status())
        .isEqualTo(200);
    assertThat(server.get(deleted.path("/events")).problem()).isEqualTo("404 session_not_found");
    Eventually.patiently().until(() -> server.client.sessions(List.of()).sessions().isEmpty());
    Eventually.patiently().until(holders, String::isEmpty);
  }
}
