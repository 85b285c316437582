package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** History is sealed within seconds here, where the default takes up to an hour. */
@Tag("slow")
@ExtendWith(Kafka.class)
class HistoryIT {
  private static final String CONFIG =
      """
      agents:
        shell: {protocol: oneshot, command: [sh]}
        parrot: {protocol: oneshot, command: [cat]}
      kafka: {prefix: t%s, partitions: 2}
      retention: {interval: 500ms, %s}
      """;
  private static final String BUILD_LOG =
      "seq -f 'compiling src/module/file%g.c: no warnings' 300000";

  @AutoClose private Machine machine;

  @Test
  void allThatWorkedOnKafkasRecordsWorksOnSealedOnesAndOnAGatewayThatStartsFromASnapshot(
      @TempDir Path directory) throws Exception {
    machine = new Machine(directory).configure(CONFIG.formatted("", "kafkaSize: 1KiB"));
    Server first = machine.serve();
    Watched small = first.start("shell");
    String body = "{'text':'echo pelican | tee file'}";
    Server.Reply receipt = first.post(small.path("/prompts"), body, "Idempotency-Key", "once");
    PromptId firstTurn = new PromptId(receipt.text("id"));
    small.endOf(firstTurn);
    small.turn("echo walrus >file");
    Watched large = first.start("shell");
    large.turn(BUILD_LOG);
    List<String> smallEvents = jsonOf(small);
    List<String> largeEvents = jsonOf(large);
    long rawBytes = largeEvents.stream().mapToLong(String::length).sum();

    awaitSealed(first);
    assertThat(first.client.status().history().sealedBytes()).isBetween(1L, rawBytes / 5);
    Eventually.patiently()
        .until(
            () -> traceFromKafkaAlone(small),
            trace -> trace.exitCode() == 0 && !trace.out().contains("turn.completed"));
    assertThat(jsonOf(first.watch(large.id))).isEqualTo(largeEvents);
    first.process.close();
    Path id = machine.data.resolve("blobs/id");
    String lostId = Files.readString(id);
    Files.delete(id);
    try (Program blind = machine.serve().process) {
      assertThat(machine.drover("status").finish().out()).as(blind::err).contains(lostId.strip());
    }
    Files.writeString(id, lostId);
    Disk.delete(machine.data.resolve("gateway"));

    Server second = machine.serve();
    Watched again = second.watch(small.id);
    assertThat(jsonOf(again)).startsWith(smallEvents.toArray(String[]::new));
    assertThat(jsonOf(second.watch(large.id))).startsWith(largeEvents.toArray(String[]::new));
    assertThat(second.post(small.path("/prompts"), body, "Idempotency-Key", "once").json())
        .isEqualTo(receipt.json());
    JsonNode found =
        Eventually.patiently()
            .until(
                () -> second.get("/v1/search?q=pelican").json(),
                page -> !page.path("partial").asBoolean());
    assertThat(found.path("hits")).isNotEmpty();
    assertThat(machine.drover("export", small.id.value()).succeeds()).contains("pelican", "walrus");
    assertThat(machine.drover("trace", small.id.value()).succeeds())
        .contains("session.created", "turn.completed");
    assertThat(machine.drover("diff", "--turn=" + firstTurn, small.id.value()).succeeds())
        .contains("+pelican");
    assertThat(second.get(small.path("/turns")).json().at("/turns/0/id").asText())
        .isEqualTo(firstTurn.toString());
    assertThat(second.get(small.path("/trace?rejected=true")).json().path("spans")).isNotEmpty();
    Watched fork =
        second.watch(
            new SessionId(
                second
                    .post(small.path("/fork"), "{'agent':'parrot','turn':'" + firstTurn + "'}")
                    .text("id")));
    assertThat(fork.turn("Go on").text()).contains("echo pelican").doesNotContain("walrus");
    assertThat(fork.file("file")).isEqualTo("pelican\n");
    second.post(small.path("/handoff"), "{'agent':'parrot'}");
    assertThat(again.turn("Go on").text()).contains("echo pelican", "echo walrus");

    long lastOld = again.events().get(smallEvents.size() - 1).seq();
    assertThat(machine.drover("logs", "--json", "--after=" + lastOld, small.id.value()).succeeds())
        .contains("Go on")
        .doesNotContain("session.created");

    assertThat(machine.drover("logs", "--after=99999999", small.id.value()).refusal(1))
        .contains("cursor");

    awaitSealed(second);
    Path blobs = machine.data.resolve("blobs");
    Path away = Files.move(blobs, directory.resolve("unmounted"));
    assertThat(
            List.of(
                second.get(small.path("/export")).problem(),
                second.post(small.path("/fork"), "{}").problem()))
        .containsOnly("503 blob_store_error");
    Files.move(away, blobs);

    Path lost = stretchesOf(small).get(0);
    Files.delete(lost);
    Path unnamed =
        Machine.write(
            stretchesOf(large).get(0).resolveSibling("1-" + "0".repeat(64) + ".zst"), "x");
    assertThat(machine.drover("trace", small.id.value()).refusal(1))
        .contains(lost.getFileName().toString());
    Eventually.patiently().until(() -> !Files.exists(unnamed));
    assertThat(jsonOf(second.watch(large.id))).startsWith(largeEvents.toArray(String[]::new));
    second.client.delete(large.id);
    Eventually.patiently()
        .until(() -> !Files.exists(machine.data.resolve("blobs/sessions/" + large.id)));
    awaitSealed(second);
    assertThat(machine.drover("trace", large.id.value()).finish().exitCode()).isZero();
  }

  @Test
  void aWorkerWithAnotherBlobStoreIsNamedAndSealingWaitsForIt(
      @TempDir Path directory, Kafka.Broker broker) throws Exception {
    String config = CONFIG.formatted(Ids.random(), "eventsSize: 64KiB");
    machine = new Machine(directory).configure(config).set("DROVER_KAFKA", broker.bootstrap());
    Program odd =
        machine.drover(
            "worker",
            "--id=odd-one",
            "--data=" + directory.resolve("odd"),
            "--config=" + machine.data.resolve("drover.yaml"));
    Server server = machine.serve();
    Eventually.patiently()
        .until(
            () -> server.client.status().problems().toString(), text -> text.contains("odd-one"));
    assertThat(machine.drover("status").finish().out())
        .contains("The blob store of odd-one is not that of");
    assertThat(server.client.status().history().sealing()).isFalse();

    odd.close();
    Watched old = server.start("shell");
    old.turn(BUILD_LOG);
    awaitSealed(server);
    Eventually.patiently()
        .until(
            () -> server.get(old.path("/events?after=0")).problem(), "410 cursor_expired"::equals);
    Eventually.patiently().until(() -> server.client.status().history().sealedBytes() <= 64 << 10);
    assertThat(server.post(old.path("/prompts"), "{'text':'true'}").status()).isEqualTo(202);
    assertThat(machine.drover("logs", old.id.value()).finish().err())
        .contains("earlier events are no longer kept");
    assertThat(machine.drover("logs", "--after=1", old.id.value()).refusal(1))
        .contains("no longer kept");
    assertThat(server.client.status().problems()).isEmpty();
  }

  private static void awaitSealed(Server server) {
    Eventually.holds(
        () -> server.client.status() + server.process.err(),
        () -> server.client.status().history().unsealedRecords() == 0);
  }

  private static List<String> jsonOf(Watched session) {
    return session.events().stream().map(event -> event.json().toString()).toList();
  }

  /** It fails if a trim overtakes it. */
  private Program traceFromKafkaAlone(Watched session) {
    Path config = Machine.write(machine.home.resolve("other.yaml"), "blobs: {directory: none}");
    return machine.drover("trace", "--config=" + config, session.id.value()).finish();
  }

  private List<Path> stretchesOf(Watched session) throws IOException {
    try (Stream<Path> files =
        Files.walk(machine.data.resolve("blobs/sessions/" + session.id + "/history"))) {
      return files
          .filter(Files::isRegularFile)
          .sorted(Comparator.comparing(file -> file.toFile().lastModified()))
          .toList();
    }
  }
}
