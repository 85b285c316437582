package dev.drover.gateway.history;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.log.Replica;
import dev.drover.gateway.retention.HistoryUpkeep;
import dev.drover.gateway.store.SealedHistory;
import dev.drover.model.SessionId;
import dev.drover.model.session.Requests;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.config.Retention;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.Stretches;
import dev.drover.platform.kafka.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Applies the retention settings to Kafka's records and to the stretches. */
public final class HistoryTrimmer implements HistoryUpkeep {
  private static final int TOMBSTONES_AT_ONCE = 10_000;

  private final Retention retention;
  private final Replica replica;
  private final KafkaHistoryLog log;
  private final SealingSchedule sealing;
  private final ObjectStore blobs;

  public HistoryTrimmer(
      Retention retention,
      Replica replica,
      KafkaHistoryLog log,
      SealingSchedule sealing,
      ObjectStore blobs) {
    this.retention = retention;
    this.replica = replica;
    this.log = log;
    this.sealing = sealing;
    this.blobs = blobs;
  }

  @Override
  public IntConsumer plan(Instant now) {
    sealing.cutSoon();
    log.catchUp();
    Map<Integer, Long> starts = new HashMap<>();
    if (retention.kafkaBytes() != null) {
      IntStream.range(0, log.partitions())
          .forEach(partition -> starts.put(partition, log.start(partition)));
    }
    TrimPlan plan =
        TrimPlan.of(
            log.query(SealedHistory::segments), starts, retention, sealing.isAllowed(), now);
    return partition -> trim(partition, plan, now);
  }

  @Override
  public boolean sweep(SessionId session, Instant now) {
    String blobStore = replica.history().blobStore();
    Map<String, List<ObjectStore.Listed>> objects = Stretches.list(blobs, session);
    List<ObjectStore.Listed> own = objects.get(blobStore);
    if (blobStore != null && own != null) {
      // The cut comes first, so that the names are of that cut or of a later one.
      long cut = replica.history().cutOf(Topics.partitionOf(session, log.partitions()));
      new Stretches(blobs, blobStore)
          .sweep(
              session,
              own,
              log.query(history -> history.stretchesOf(session)),
              cut,
              now.minus(retention.interval()));
    }
    Duration kept = retention.events();
    return Stretches.expireOthers(
        blobs, objects, blobStore, kept == null ? Instant.MIN : now.minus(kept));
  }

  @Override
  public Optional<Instant> keptSince(SessionId session) {
    return log.query(history -> history.keptSince(Topics.partitionOf(session, log.partitions())));
  }

  /**
   * Every gateway removes the garbage that it finds in any partition, since one that was down for
   * long has missed tombstones.
   */
  @Override
  public void prune(Instant now) {
    replica.prune();
    for (int partition = 0; partition < log.partitions(); partition++) {
      removeGarbage(partition, now);
    }
  }

  private void trim(int partition, TrimPlan plan, Instant now) {
    Long expired = plan.expireBelow().get(partition);
    if (expired != null) {
      log.write(
          partition,
          List.of(
              HistoryRecord.expiredBelow(requireNonNull(replica.history().blobStore()), expired)));
    }
    Duration kept = retention.events();
    log.trimBelow(
        partition,
        Collections.max(
            List.of(
                plan.trimBelow().getOrDefault(partition, 0L),
                log.query(history -> history.expiredBelow(partition)),
                kept == null ? 0L : log.offsetAt(partition, now.minus(kept)))));
  }

  private void removeGarbage(int partition, Instant now) {
    List<HistoryKey> garbage;
    do {
      garbage =
          log.query(
              history ->
                  history.garbage(partition, now.minus(Requests.WINDOW), TOMBSTONES_AT_ONCE));
      log.write(partition, garbage.stream().map(HistoryRecord::tombstone).toList());
    } while (garbage.size() == TOMBSTONES_AT_ONCE);
  }
}
