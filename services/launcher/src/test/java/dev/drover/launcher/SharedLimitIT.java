package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptRescheduled.Reason;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Sessions that two gateways control meet one limit together. */
@ExtendWith(Kafka.class)
@Tag("slow")
class SharedLimitIT {
  private static final int SESSIONS = 50;

  /** A session's first call is refused. A later one waits until the test says what it gets. */
  private static final String CLI =
      """
      refuse() { echo "Usage limit reached. Resets in 2s." >&2; exit 1; }
      [ -e tried ] || { touch tried; refuse; }
      echo >>"$HOME/retries"
      until [ -e "$HOME/verdict" ]; do sleep 0.05; done
      if mkdir "$HOME/refused-once" 2>/dev/null; then refuse; fi
      echo work >>done.txt
      echo done""";

  @AutoClose private Machine machine;

  @Test
  void ofFiftySessionsOneProbesEachTimeAndThenAllFinishOnce(
      @TempDir Path directory, Kafka.Broker broker) throws IOException {
    machine =
        new Machine(directory)
            .install("limited", CLI)
            .set("DROVER_TOKEN", Ids.random())
            .configure(
                """
        kafka: {bootstrap: '%s', prefix: t%s, partitions: 8}
        blobs: {directory: '%s/blobs'}
        agents:
          limited:
            protocol: oneshot
            command: [limited]
            settings: {failures: [{kind: quota, pattern: 'limit reached. Resets in (?<reset>[0-9]+s)'}]}
        """
                    .formatted(broker.bootstrap(), Ids.random(), directory));
    machine.set("DROVER_CONFIG", machine.data.resolve("drover.yaml").toString());
    Program second = machine.drover("gateway", "--data=" + directory.resolve("second"));
    Server server = machine.serve();
    machine.connect(second);
    String request = "{'agent':'limited','prompt':'work','recovery':{'wait':'1h'}}";
    List<Watched> sessions =
        IntStream.range(0, SESSIONS)
            .mapToObj(
                i -> server.watch(new SessionId(server.post("/v1/sessions", request).text("id"))))
            .toList();

    sessions.forEach(session -> session.first(PromptSubmitted.class));
    Eventually.patiently()
        .until(
            () ->
                Files.exists(machine.home.resolve("retries"))
                    && server.client.workers().get(0).sessions() == 1);
    Files.createFile(machine.home.resolve("verdict"));

    for (Watched session : sessions) {
      session.first(event -> event.data() instanceof TurnCompleted end && !end.continues());
      assertThat(session.file("done.txt")).as("%s", session).isEqualTo("work\n");
    }
    assertThat(Files.readAllLines(machine.home.resolve("retries")))
        .as("One refused probe, and each session's work")
        .hasSize(1 + SESSIONS);
    assertThat(
            sessions.stream()
                .flatMap(session -> session.all(PromptRescheduled.class).stream())
                .collect(Collectors.groupingBy(PromptRescheduled::reason, Collectors.counting())))
        .containsEntry(Reason.PROBE, 2L)
        .containsEntry(Reason.CLEARED, SESSIONS - 1L);
  }
}
