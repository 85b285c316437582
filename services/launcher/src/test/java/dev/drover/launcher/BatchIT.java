package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.model.Ids;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Payload.SessionAssigned;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The batch example, on two workers with few slots. */
@Tag("tools")
@ExtendWith(Kafka.class)
class BatchIT {
  private static final int TASKS = 200;

  @Test
  void twoHundredTasksEachGiveTheirDiffAndTogetherTheirCost(
      @TempDir Path directory, Kafka.Broker broker) {
    try (Machine machine = new Machine(directory)) {
      Path config =
          Machine.write(
              directory.resolve("drover.yaml"),
              """
              kafka: {bootstrap: '%s', prefix: t%s}
              blobs: {directory: blobs}
              prices: {small: {input: 1, output: 10}}
              agents:
                scribe:
                  protocol: oneshot
                  command: [scribe]
                  capabilities: [code]
                  settings:
                    model: ["{model}"]
                    jsonl: [{take: {result: text, inputTokens: in, outputTokens: out}}]
              """
                  .formatted(broker.bootstrap(), Ids.random()));
      machine
          .set("DROVER_TOKEN", "shared")
          .set("DROVER_CONFIG", config.toString())
          .install(
              "scribe", "cat >>log; echo >>log; echo '{\"text\":\"ok\",\"in\":1000,\"out\":100}'");
      machine
          .exec(
              "sh",
              "-c",
              "git init -q repo; cd repo; echo base >log; git add log; git -c user.name=t -c user.email=t@example.com commit -qm first")
          .succeeds();
      Stream.of("w1", "w2")
          .map(id -> machine.drover("worker", "--slots=3", "--id=" + id, "--data=" + id))
          .toList()
          .forEach(worker -> worker.awaitPrinted("is ready"));
      Server gateway = machine.serve("gateway");
      Eventually.patiently().until(() -> gateway.client.workers().size() == 2);

      long start = System.nanoTime();
      Program batch =
          machine
              .set("DROVER_URL", gateway.url.toString())
              .exec(
                  Machine.CHECKOUT.resolve("examples/batch.py").toString(),
                  machine.work.resolve("repo").toString(),
                  "--model=small");
      batch
          .type(
              IntStream.rangeClosed(1, TASKS)
                  .mapToObj(n -> "change " + n + "\n")
                  .collect(Collectors.joining()))
          .closeInput();
      assertThat(batch.within(Duration.ofMinutes(3)).succeeds())
          .isEqualTo("200 tasks, 0 failed, $0.4000, 0 unpriced\n");
      System.out.printf("%d tasks took %d ms%n", TASKS, (System.nanoTime() - start) / 1_000_000);

      IntStream.rangeClosed(1, TASKS)
          .forEach(
              n ->
                  assertThat(machine.work.resolve("diffs/" + n + ".patch"))
                      .content()
                      .endsWith(" base\n+change " + n + "\n"));
      List<SessionView> tasks =
          gateway.client.sessions(List.of(Map.entry("limit", "1000"))).sessions();
      assertThat(tasks).hasSize(TASKS).allMatch(task -> task.state() == SessionState.STOPPED);
      assertThat(
              tasks.stream()
                  .map(task -> gateway.watch(task.id()).first(SessionAssigned.class).worker()))
          .containsOnly("w1", "w2");
    }
  }
}
