package dev.drover.gateway.batches;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.usage.Prices;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Ddrover.seeds=10000} runs more seeds. A failure names its seed. */
class BatchSimulationTest {
  private static final int SEEDS = Integer.getInteger("drover.seeds", 100);
  private static final int STEPS = 3000;

  /** How often each hard thing happened, over all seeds. */
  private final Map<String, Integer> seen = new TreeMap<>();

  @Test
  void itemsWaitOutAForgesRateLimit() {
    BatchSimulation cluster = new BatchSimulation(1, true, seen -> {});
    cluster.limitedUntil = cluster.clock.instant().plus(Duration.ofMinutes(5));

    cluster.heal();

    assertThat(cluster.batch().progress().items())
        .allMatch(item -> item.status() == item.result().status(), "ends as its task did");
    assertThat(cluster.published).isNotEmpty();
    assertThat(cluster.refusedByLimit).isBetween(1, 2 * BatchSimulation.CONCURRENCY);
  }

  @Test
  @Timeout(1800)
  void eachRunHasOneTaskAndOneResultWhateverIsDelayedLostPausedOrKilled() {
    for (long seed = 0; seed < SEEDS; seed++) {
      try {
        check(new BatchSimulation(seed, true, this::note));
      } catch (AssertionError e) {
        throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
      }
    }
    System.out.println(SEEDS + " seeds: " + seen);
    Stream.of(
            "Round",
            "Cancel",
            "Skip",
            "Obstacle",
            "Published",
            "Unpublished",
            "Result again",
            "created by both",
            "created after it was given up",
            "forgotten",
            "published again",
            "over budget")
        .forEach(what -> assertThat(seen.getOrDefault(what, 0)).as(what).isGreaterThan(SEEDS / 20));
  }

  @Test
  void theCheckFailsOnGatewaysThatActOnWhatTheyHaveReadSoFar() {
    assertThat(
            LongStream.range(0, SEEDS)
                .mapToObj(seed -> new BatchSimulation(seed, false, this::note))
                .anyMatch(
                    cluster -> {
                      cluster.suffer(STEPS);
                      return cluster.violations.stream()
                          .anyMatch(what -> what.endsWith("ran twice"));
                    }))
        .isTrue();
  }

  private void check(BatchSimulation cluster) {
    cluster.suffer(STEPS);
    cluster.heal();
    assertThat(cluster.violations).isEmpty();
    assertThat(cluster.faults.problem()).isEmpty();

    Progress progress = cluster.batch().progress();
    BatchView report = reportOf(cluster.batch());
    assertThat(report.done()).isTrue();
    assertThat(report.items()).hasSize(BatchSimulation.ITEMS);
    for (Progress.Item item : progress.items()) {
      if (item.status() == BatchItem.Status.SUCCEEDED) {
        assertThat(cluster.tasks.get(item.run()).result().status()).isEqualTo(TurnStatus.SUCCEEDED);
        assertThat(cluster.published.contains(item.run()))
            .as("that %s is published", item)
            .isEqualTo(item.result().changes().files() > 0);
      } else if (item.error() != null && item.error().code().equals("budget_exceeded")) {
        note("over budget");
      }
    }
    // Only a task that was made after its run was given up, and whose gateway then died, can lack a
    // result.
    assertThat(report.usage().inputTokens())
        .as("the report's tokens")
        .isEqualTo(
            cluster.tasks.entrySet().stream()
                .filter(task -> !progress.isSkipped(task.getKey()))
                .mapToLong(task -> task.getValue().usage().tokens())
                .sum());

    cluster.compact();
    BatchTable fresh = new BatchTable();
    cluster
        .topic
        .values()
        .forEach(
            record -> fresh.apply(BatchTable.parse(record.key(), record.value()), Instant.EPOCH));
    assertThat(
            Stream.of(fresh, cluster.gateways[0].table(), cluster.gateways[1].table())
                .map(table -> reportOf(table.find(BatchSimulation.ID).orElseThrow())))
        .as("the reports of a new gateway, and of those that have followed along")
        .containsOnly(report);
  }

  private static BatchView reportOf(Batch batch) {
    return new BatchReport(
            BatchReport.Stored.of(batch), Map.of(), Map.of(), Prices.NONE, Instant.EPOCH)
        .view(null, 0, NewBatch.MAX_ITEMS);
  }

  private void note(String what) {
    seen.merge(what, 1, Integer::sum);
  }
}
