package dev.drover.gateway.log;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.store.RecordMark;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.model.Ids;
import dev.drover.model.event.EventCodec;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.history.Cut;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.TopicReader;
import dev.drover.platform.log.Snapshots;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides at start whether the store still mirrors the log, and positions the consumer to match.
 */
final class StoreRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(StoreRecovery.class);

  /**
   * With this many sealed records unread, starting from the snapshots is worth a new search index.
   */
  private static final long FAR_BEHIND_RECORDS = 1_000_000;

  private StoreRecovery() {}

  /**
   * Blocks. Returns the old store if it can go on, and otherwise one that begins at the latest
   * snapshots.
   */
  static StoreWriter open(
      Cluster cluster,
      Path file,
      TopicDescription topic,
      Map<TopicPartition, Long> ends,
      HistoryMirror history,
      KafkaConsumer<String, byte[]> consumer) {
    String identity =
        "%s/%d/%d/%d".formatted(topic.topicId(), ends.size(), StoreWriter.SCHEMA, EventCodec.FOLD);
    boolean existed = Files.exists(file);
    Optional<StoreWriter> old = existed ? StoreWriter.reopen(file, identity) : Optional.empty();
    // Before the history, as a trim follows the cut that allows it.
    Map<TopicPartition, Long> starts = cluster.await(cluster.starts(ends.keySet()));
    StoreWriter store;
    if (old.isPresent()
        && history.recover(old.get().history())
        && !isFarBehind(old.get().marks(), history, ends.size())
        && matchesLog(old.get().marks(), starts, ends, cluster)) {
      store = old.get();
    } else {
      if (existed) {
        LOG.info(
            "The local store is damaged, far behind, or does not match the log, so it is being rebuilt from Kafka");
      }
      old.ifPresent(StoreWriter::close);
      store = StoreWriter.create(file, identity, ends.size());
      history.recover(store.history());
      seed(store, starts, cluster);
    }
    new DeletionScan(cluster, file, store, ends).runIfDiskIsShort();
    Map<Integer, RecordMark> marks = store.marks();
    consumer.assign(ends.keySet());
    for (TopicPartition partition : ends.keySet()) {
      consumer.seek(partition, RecordMark.nextAfter(marks.get(partition.partition())));
    }
    return store;
  }

  private static boolean isFarBehind(
      Map<Integer, RecordMark> marks, HistoryMirror history, int partitions) {
    return IntStream.range(0, partitions)
            .mapToLong(
                partition ->
                    Math.max(
                        0, history.cutOf(partition) - RecordMark.nextAfter(marks.get(partition))))
            .sum()
        > FAR_BEHIND_RECORDS;
  }

  /**
   * Begins each partition at its latest cut, or if Kafka no longer reaches back to that, where it
   * does.
   */
  private static void seed(StoreWriter store, Map<TopicPartition, Long> starts, Cluster cluster) {
    Map<TopicPartition, Cut> cuts = new HashMap<>();
    starts.forEach(
        (partition, start) ->
            store
                .history()
                .read()
                .latestCut(partition.partition())
                .filter(cut -> cut.offset() >= start)
                .ifPresent(cut -> cuts.put(partition, cut)));
    checkCutsAreOfThisLog(cuts, starts, store, cluster);
    starts.forEach(
        (partition, start) -> {
          Cut cut = cuts.get(partition);
          if (cut != null) {
            store.seed(partition.partition(), cut);
          } else if (start > 0) {
            store.seed(
                partition.partition(), new Snapshots(cluster, partition, starts.size()).oldest());
          }
        });
  }

  private static void checkCutsAreOfThisLog(
      Map<TopicPartition, Cut> cuts,
      Map<TopicPartition, Long> starts,
      StoreWriter store,
      Cluster cluster) {
    Map<Integer, RecordMark> marks = new HashMap<>();
    cuts.forEach(
        (partition, cut) ->
            marks.put(partition.partition(), new RecordMark(cut.offset() - 1, cut.checksum())));
    if (!cuts.isEmpty()
        && !matchesLog(marks, starts, cluster.await(cluster.ends(cuts.keySet())), cluster)) {
      store.close();
      throw ErrorCode.LOG_TRUNCATED.exception(
          "%1$s describes records that %2$s does not have. Restore both topics from one time, or delete %1$s to go on from what %2$s has."
              .formatted(cluster.topics().history(), cluster.topics().events()));
    }
  }

  /**
   * Reads each partition's last stored record again. After a lost tail, its offset is another's.
   */
  private static boolean matchesLog(
      Map<Integer, RecordMark> marks,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      Cluster cluster) {
    Map<TopicPartition, RecordMark> unchecked = new HashMap<>();
    for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
      RecordMark mark = marks.get(end.getKey().partition());
      long next = RecordMark.nextAfter(mark);
      long start = requireNonNull(starts.get(end.getKey()));
      if (next < start || next > end.getValue()) {
        return false;
      }
      if (mark != null && next > start) {
        unchecked.put(end.getKey(), mark);
      }
    }
    if (unchecked.isEmpty()) {
      return true;
    }
    try (KafkaConsumer<String, byte[]> consumer = cluster.scanner("recovery-" + Ids.random())) {
      return areInLog(unchecked, consumer);
    }
  }

  private static boolean areInLog(
      Map<TopicPartition, RecordMark> unchecked, KafkaConsumer<String, byte[]> consumer) {
    consumer.assign(unchecked.keySet());
    unchecked.forEach((partition, mark) -> consumer.seek(partition, mark.offset()));
    long deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
    while (!unchecked.isEmpty() && System.nanoTime() < deadline) {
      ConsumerRecords<String, byte[]> records = poll(consumer);
      for (TopicPartition partition : records.partitions()) {
        if (!RecordMark.of(records.records(partition).get(0)).equals(unchecked.remove(partition))) {
          return false;
        }
        consumer.pause(List.of(partition));
      }
    }
    return unchecked.isEmpty();
  }

  private static ConsumerRecords<String, byte[]> poll(KafkaConsumer<String, byte[]> consumer) {
    try {
      return consumer.poll(Duration.ofSeconds(1));
    } catch (OffsetOutOfRangeException e) {
      throw TopicReader.truncated(e);
    }
  }
}
