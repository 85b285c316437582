package dev.drover.platform.history;

import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the history topic says of one session, as of its partition's latest cut.
 *
 * @param expiredBelow the offset below which no event is kept
 * @param state absent if the session began after the cut
 * @param stretches those that are kept, in order
 */
public record SealedSession(
    long cut, long expiredBelow, @Nullable Session state, List<StretchName> stretches) {
  /** Reads the partition of the history topic. Empty if nothing is sealed in this blob store. */
  public static Optional<SealedSession> read(
      Cluster cluster, int partition, String storeId, SessionId session) {
    TopicPartition history = new TopicPartition(cluster.topics().history(), partition);
    Map<HistoryKey, HistoryRecord> records = new HashMap<>();
    PartitionScan.read(
        cluster,
        history,
        PartitionScan.startOf(cluster, history),
        PartitionScan.endOf(cluster, history),
        record ->
            HistoryKey.parse(record.key())
                .filter(key -> key.store().equals(storeId))
                .filter(key -> key.session() == null || key.session().equals(session))
                .ifPresent(
                    key ->
                        records.compute(
                            key,
                            (same, old) ->
                                record.value() == null
                                    ? null
                                    : new HistoryRecord(key, record.value()))));
    return of(records.values());
  }

  /** From the records that no tombstone has removed, of the partition and of the one session. */
  public static Optional<SealedSession> of(Collection<HistoryRecord> records) {
    return inOrder(records, HistoryKey.Kind.CUT, 0, Long.MAX_VALUE)
        .reduce((earlier, later) -> later)
        .map(latest -> at(latest.asCut(), records));
  }

  private static SealedSession at(Cut cut, Collection<HistoryRecord> records) {
    long expired = highestCut(inOrder(records, HistoryKey.Kind.EXPIRED, 0, Long.MAX_VALUE));
    long changed = highestCut(inOrder(records, HistoryKey.Kind.STATE, cut.since(), cut.offset()));
    List<byte[]> slices =
        inOrder(records, HistoryKey.Kind.STATE, changed - 1, changed)
            .map(HistoryRecord::value)
            .toList();
    return new SealedSession(
        cut.offset(),
        expired,
        slices.isEmpty() ? null : HistoryRecord.stateOf(slices),
        inOrder(records, HistoryKey.Kind.STRETCHES, expired, cut.offset())
            .flatMap(record -> record.asNames().stream())
            .toList());
  }

  private static long highestCut(Stream<HistoryRecord> records) {
    return records.mapToLong(record -> record.key().cut()).max().orElse(0);
  }

  private static Stream<HistoryRecord> inOrder(
      Collection<HistoryRecord> records, HistoryKey.Kind kind, long above, long upTo) {
    return records.stream()
        .filter(record -> record.key().kind() == kind)
        .filter(record -> record.key().cut() > above && record.key().cut() <= upTo)
        .sorted(
            Comparator.comparing(
                HistoryRecord::key,
                Comparator.comparingLong(HistoryKey::cut).thenComparingInt(HistoryKey::slice)));
  }
}
