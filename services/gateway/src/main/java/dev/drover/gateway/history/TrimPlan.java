package dev.drover.gateway.history;

import dev.drover.gateway.store.SealedHistory.SegmentSize;
import dev.drover.platform.config.Retention;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the retention settings take from the sealed history, by partition. A size holds for all
 * partitions together, and costs the oldest segments first.
 *
 * @param expireBelow the cut below which no event is kept
 * @param trimBelow the cut below which Kafka keeps no record
 */
public record TrimPlan(Map<Integer, Long> expireBelow, Map<Integer, Long> trimBelow) {
  /** A segment, with the latest event and the latest sealing of its partition up to its end. */
  private record Aged(SegmentSize segment, long millis, Instant sealedAt) {}

  /**
   * Decides, and changes nothing.
   *
   * @param segments those that have not expired, in each partition's order
   * @param starts the oldest offset that Kafka has of each partition
   * @param bySize whether the sizes apply, and not only the age
   */
  public static TrimPlan of(
      List<SegmentSize> segments,
      Map<Integer, Long> starts,
      Retention retention,
      boolean bySize,
      Instant now) {
    List<Aged> oldestFirst = oldestFirst(segments);
    Map<Integer, Long> expireBelow = new HashMap<>();
    long excess =
        excess(oldestFirst, SegmentSize::sealedBytes, bySize ? retention.eventsBytes() : null);
    for (Aged each : oldestFirst) {
      boolean isOld =
          retention.events() != null
              && each.millis() < now.minus(retention.events()).toEpochMilli();
      if (isOld || excess > 0) {
        expireBelow.put(each.segment().partition(), each.segment().cut().offset());
        excess -= each.segment().sealedBytes();
      }
    }

    Map<Integer, Long> trimBelow = new HashMap<>(expireBelow);
    List<Aged> inKafka =
        oldestFirst.stream()
            .filter(each -> isPast(each, starts) && isPast(each, expireBelow))
            .toList();
    excess =
        excess(
            inKafka,
            segment -> segment.cut().recordBytes(),
            bySize ? retention.kafkaBytes() : null);
    for (Aged each : inKafka) {
      // A gateway may have started from the cut before, and needs time to read on from there.
      if (excess > 0 && each.sealedAt().isBefore(now.minus(retention.interval()))) {
        trimBelow.put(each.segment().partition(), each.segment().cut().offset());
        excess -= each.segment().cut().recordBytes();
      }
    }
    return new TrimPlan(expireBelow, trimBelow);
  }

  /** Clocks differ, and a segment goes only with all before it in its partition. */
  private static List<Aged> oldestFirst(List<SegmentSize> segments) {
    Map<Integer, Long> latest = new HashMap<>();
    Map<Integer, Instant> sealed = new HashMap<>();
    List<Aged> aged = new ArrayList<>();
    for (SegmentSize segment : segments) {
      aged.add(
          new Aged(
              segment,
              latest.merge(segment.partition(), segment.cut().latestMillis(), Math::max),
              sealed.merge(
                  segment.partition(),
                  segment.cut().sealedAt(),
                  BinaryOperator.maxBy(Instant::compareTo))));
    }
    aged.sort(Comparator.comparingLong(Aged::millis));
    return aged;
  }

  private static long excess(
      List<Aged> segments, ToLongFunction<SegmentSize> size, @Nullable Long limit) {
    return limit == null ? 0 : segments.stream().map(Aged::segment).mapToLong(size).sum() - limit;
  }

  private static boolean isPast(Aged aged, Map<Integer, Long> offsets) {
    return aged.segment().cut().offset() > offsets.getOrDefault(aged.segment().partition(), 0L);
  }
}
