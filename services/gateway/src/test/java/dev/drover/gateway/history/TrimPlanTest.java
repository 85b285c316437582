package dev.drover.gateway.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.store.SealedHistory.SegmentSize;
import dev.drover.platform.config.Retention;
import dev.drover.platform.history.Cut;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TrimPlanTest {
  private static final Instant NOW = Instant.EPOCH.plus(Duration.ofHours(10));

  /** Each has 1,000 bytes in Kafka and 100 in the blob store. The third's clock was wrong. */
  private static final List<SegmentSize> SEGMENTS =
      List.of(
          segment(0, 10, 1),
          segment(0, 20, 5),
          segment(0, 30, 0),
          segment(1, 15, 3),
          segment(1, 25, 10));

  @Test
  void withNoSettingNothingGoes() {
    assertThat(plan(null, null, null, true)).isEqualTo(new TrimPlan(Map.of(), Map.of()));
  }

  @Test
  void ageExpiresOnlyWhatHasNothingYoungerBeforeIt() {
    assertThat(plan(Duration.ofHours(8), null, null, true))
        .isEqualTo(new TrimPlan(Map.of(0, 10L), Map.of(0, 10L)));
  }

  @Test
  void theSizeOfTheHistoryCostsTheOldestSegmentsOfAnyPartition() {
    assertThat(plan(null, null, 300L, true).expireBelow()).isEqualTo(Map.of(0, 10L, 1, 15L));
  }

  @Test
  void theSizeOfKafkaExpiresNothingAndSparesTheLastInterval() {
    assertThat(plan(null, 4000L, null, true)).isEqualTo(new TrimPlan(Map.of(), Map.of(0, 10L)));
    assertThat(plan(null, 1L, null, true))
        .isEqualTo(new TrimPlan(Map.of(), Map.of(0, 30L, 1, 15L)));
  }

  @Test
  void oldEventsThatWereSealedJustNowStayInKafkaForAnInterval() {
    List<SegmentSize> late =
        List.of(new SegmentSize(0, new Cut(1, 10, 0, 0, 0, 0, 1000, NOW), 100));
    Retention small = new Retention(null, null, null, Duration.ofHours(1), 1L, null, null);

    assertThat(TrimPlan.of(late, Map.of(), small, true, NOW).trimBelow()).isEmpty();
    assertThat(TrimPlan.of(late, Map.of(), small, true, NOW.plus(Duration.ofHours(2))).trimBelow())
        .isEqualTo(Map.of(0, 10L));
  }

  @Test
  void whileNotEveryServiceCanReadStretchesOnlyAgeApplies() {
    assertThat(plan(Duration.ofHours(8), 1L, 1L, false))
        .isEqualTo(new TrimPlan(Map.of(0, 10L), Map.of(0, 10L)));
  }

  private static TrimPlan plan(Duration age, Long kafkaBytes, Long eventsBytes, boolean bySize) {
    return TrimPlan.of(
        SEGMENTS,
        Map.of(),
        new Retention(age, null, null, Duration.ofHours(1), kafkaBytes, eventsBytes, null),
        bySize,
        NOW);
  }

  private static SegmentSize segment(int partition, long cut, int hour) {
    return new SegmentSize(
        partition,
        new Cut(
            1,
            cut,
            0,
            0,
            0,
            Duration.ofHours(hour).toMillis(),
            1000,
            Instant.EPOCH.plus(Duration.ofHours(hour))),
        100);
  }
}
