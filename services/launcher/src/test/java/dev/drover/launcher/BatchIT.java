package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.UsageReport;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** One command changes 200 repositories on two workers, while a gateway and a worker are killed. */
@Tag("tools")
@ExtendWith(Kafka.class)
class BatchIT {
  private static final int REPOSITORIES = 200;
  private static final int CONCURRENCY = 8;

  /** Of each worker's four slots, one is kept for people. */
  private static final int BATCH_SLOTS = 6;

  private static final double COST_OF_A_TURN = 0.002;

  /**
   * The agent works only if it is asked to, and waits while the file {@code hold} exists. While
   * {@code trap} exists, worker w1 gets stuck twice: in a turn, and after a push has moved its
   * branch.
   */
  private static final String SCRIBE =
      """
      case $(cat) in *'Add a greeting'*)
        while [ -e "$MARKS/hold" ]; do sleep 0.1; done
        stall='while [ -e "$MARKS/trap" ]; do sleep 0.1; done'
        case $PWD in */w1/*)
          if [ ! -e "$MARKS/trap" ]; then :
          elif mkdir "$MARKS/in-turn" 2>/dev/null; then
            eval "$stall"
          elif mkdir "$MARKS/hooked" 2>/dev/null; then
            hook=$(git config remote.origin.url)/hooks/post-receive
            mkdir "${hook%/*}"
            printf '#!/bin/sh\\nMARKS="%s"; mkdir "$MARKS/in-push"; %s\\n' "$MARKS" "$stall" >"$hook"
            chmod +x "$hook"
          fi
        esac
        read -r name <name
        echo "hello $name" >greeting
      esac
      echo '{"text":"ok","in":1000,"out":100}'""";

  /** Each repository has one commit, whose one file holds the repository's name. */
  private static final String MAKE_REPOSITORIES =
      """
      for name in $(seq -f 'r%03g' "$0"); do
        git init -q --bare --template= -b main $name.git
        git -C $name.git fast-import --quiet <<END
      commit refs/heads/main
      committer T <t@example.com> 0 +0000
      data 6
      first
      M 644 inline name
      data 5
      $name
      END
        echo "$PWD/$name.git" >>repos.txt
      done""";

  @AutoClose private Machine machine;
  private Path marks;
  private Program doomedWorker;
  private Server gateway;

  @BeforeEach
  void start(@TempDir Path directory, Kafka.Broker broker) {
    marks = directory.resolve("marks");
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
            kafka: {bootstrap: '%s', prefix: t%s, partitions: 2}
            blobs: {directory: blobs}
            prices: {small: {input: 1, output: 10}}
            agents:
              scribe:
                protocol: oneshot
                command: [scribe]
                env: {MARKS: '%s'}
                settings:
                  model: ["{model}"]
                  jsonl: [{take: {result: text, inputTokens: in, outputTokens: out}}]
            """
                .formatted(broker.bootstrap(), Ids.random(), marks));
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "shared")
            .set("DROVER_CONFIG", config.toString())
            .install("scribe", SCRIBE);
    Program repositories =
        machine.exec("sh", "-ec", MAKE_REPOSITORIES, String.valueOf(REPOSITORIES));
    gateway = machine.serve("gateway");
    doomedWorker = machine.drover("worker", "--slots=4", "--id=w1", "--data=w1");
    machine.drover("worker", "--slots=4", "--id=w2", "--data=w2");
    machine.set("DROVER_URL", gateway.url.toString());
    Eventually.patiently().until(() -> gateway.client.workers().size() == 2);
    repositories.succeeds();
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void eachRepositoryGetsOneCommitAndTheReportHasTheWholeCost() {
    long began = System.nanoTime();
    Path hold = Machine.write(marks.resolve("hold"), "");
    Program command =
        machine.drover(
            "batch",
            "--repos=repos.txt",
            "--agent=scribe:small",
            "--concurrency=" + CONCURRENCY,
            "--verify=test -s greeting",
            "--branch=greet",
            "--json",
            "Add a greeting");
    String id = command.awaitPrinted("Started (b_\\w+)");
    aPersonGetsASlotWhileTasksWaitForOne(id);
    Disk.delete(hold);

    awaitProgress(id, batch -> batch.counts().succeeded() >= REPOSITORIES / 4);
    killTheGatewayAndAWorkerInATurnAndInAPush();

    BatchView report = printedBy(command.within(Duration.ofMinutes(8)), BatchView.class);
    System.out.printf("The batch took %d s%n", (System.nanoTime() - began) / 1_000_000_000);
    assertThat(report.items())
        .hasSize(REPOSITORIES)
        .allSatisfy(
            item -> {
              assertThat(item.status()).isEqualTo(BatchItem.Status.SUCCEEDED);
              assertThat(item.runs()).isOne();
              assertThat(item.check().exitCode()).isZero();
              assertThat(item.published().pushed()).isTrue();
            });
    eachBranchHasOneCommit(report);
    eachItemHadOneTaskAndFewExistedAtOnce(report);
    UsageReport usage =
        printedBy(
            machine.drover("usage", "--label=drover.batch=" + id, "--json"), UsageReport.class);
    assertThat(report.usage()).isEqualTo(usage.total());
    // The kill may also cut a turn that has already reported its cost.
    assertThat(report.usage().costUsd())
        .isBetween(REPOSITORIES * COST_OF_A_TURN, (REPOSITORIES + 2) * COST_OF_A_TURN);
    Eventually.patiently().untilAsserted(() -> assertThat(copiesOnW2(report)).isEmpty());
  }

  private void aPersonGetsASlotWhileTasksWaitForOne(String id) {
    awaitProgress(
        id,
        batch ->
            count(batch, BatchItem.Status.RUNNING) == BATCH_SLOTS
                && count(batch, BatchItem.Status.PENDING) == CONCURRENCY - BATCH_SLOTS);
    Watched own = gateway.start("scribe");
    assertThat(own.turn("Hello").text()).isEqualTo("ok");
    own.stop();
  }

  private void killTheGatewayAndAWorkerInATurnAndInAPush() {
    Path trap = Machine.write(marks.resolve("trap"), "");
    Eventually.patiently().until(() -> Files.exists(marks.resolve("in-push")));
    gateway.process.kill();
    doomedWorker.kill();
    Disk.delete(trap);
    gateway = machine.serve("gateway", "--port=" + gateway.url.getPort());
  }

  private void eachBranchHasOneCommit(BatchView report) {
    String show =
        "while read -r repo; do git -C \"$repo\" log --format=%H -p -U0 main..greet; done <repos.txt";
    assertThat(machine.exec("sh", "-ec", show).succeeds().lines())
        .filteredOn(line -> line.matches("\\p{XDigit}{40}|[-+]\\w.*"))
        .containsExactlyElementsOf(
            report.items().stream()
                .flatMap(
                    item ->
                        Stream.of(
                            item.published().commit(), "+hello r%03d".formatted(item.index() + 1)))
                .toList());
  }

  private void eachItemHadOneTaskAndFewExistedAtOnce(BatchView report) {
    List<SessionView> tasks =
        gateway
            .client
            .sessions(
                List.of(
                    Map.entry("label", "drover.batch=" + report.id()), Map.entry("limit", "1000")))
            .sessions();
    assertThat(tasks)
        .allMatch(task -> task.state() == SessionState.STOPPED)
        .anyMatch(task -> task.epoch() > 1, "moved to the other worker")
        .extracting(SessionView::id)
        .containsExactlyInAnyOrderElementsOf(report.items().stream().map(BatchItem::task).toList());
    for (SessionView task : tasks) {
      Instant start = task.createdAt();
      assertThat(tasks)
          .filteredOn(
              other -> !other.createdAt().isAfter(start) && other.updatedAt().isAfter(start))
          .hasSizeLessThanOrEqualTo(CONCURRENCY);
    }
  }

  private List<Path> copiesOnW2(BatchView report) {
    Path sessions = machine.work.resolve("w2/worker/sessions");
    assertThat(sessions).isDirectory();
    return report.items().stream()
        .map(item -> sessions.resolve(item.task().value()))
        .filter(Files::exists)
        .toList();
  }

  private void awaitProgress(String id, Predicate<BatchView> wanted) {
    Map<String, String> firstItems = Map.of("limit", String.valueOf(CONCURRENCY));
    Eventually.patiently()
        .pollInterval(Duration.ofMillis(250))
        .until(() -> gateway.client.batches().get(id, firstItems), wanted);
  }

  private static long count(BatchView batch, BatchItem.Status status) {
    return batch.items().stream().filter(item -> item.status() == status).count();
  }

  private static <T> T printedBy(Program command, Class<T> type) {
    return Json.read(command.succeeds().getBytes(UTF_8), type);
  }
}
