package dev.drover.gateway.log;

import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.RecordMark;
import dev.drover.gateway.store.StoreReader;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Topics;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Lets a gateway catch up on a disk that is too small for the unread log. Kafka keeps a deleted
 * session's records, so a replay would store them all before it met the deletion. This finds the
 * deletions first, and the store then skips those sessions' events.
 */
final class DeletionScan {
  /** With its index, the store may take this many times the size of the records. */
  private static final int GROWTH = 3;

  private final Cluster cluster;
  private final Path file;
  private final StoreWriter store;
  private final Map<TopicPartition, Long> ends;

  DeletionScan(Cluster cluster, Path file, StoreWriter store, Map<TopicPartition, Long> ends) {
    this.cluster = cluster;
    this.file = file;
    this.store = store;
    this.ends = ends;
  }

  /** Blocks. It costs a second fold of the unread log, so it is done only if room is short. */
  void runIfDiskIsShort() {
    if (unreadLogFits(file.toFile().getUsableSpace() / GROWTH)) {
      return;
    }
    try (StoreReader sessions = new StoreReader(file)) {
      for (TopicPartition partition : ends.keySet()) {
        BatchFolder folder =
            new BatchFolder(
                ends.size(), sessions::session, () -> 0, (session, reportedByTheReplica) -> {});
        readUnread(partition, record -> noteDeletion(folder, record));
      }
    }
  }

  /** Counts records, which is free, and only if that leaves a doubt reads them for their size. */
  private boolean unreadLogFits(long room) {
    long records =
        ends.entrySet().stream().mapToLong(end -> end.getValue() - firstUnread(end.getKey())).sum();
    if (records <= room / Topics.MAX_RECORD_BYTES) {
      return true;
    }
    AtomicLong bytes = new AtomicLong();
    for (TopicPartition partition : ends.keySet()) {
      readUnread(partition, record -> bytes.addAndGet(record.serializedValueSize()));
    }
    return bytes.get() <= room;
  }

  private void noteDeletion(BatchFolder folder, ConsumerRecord<String, byte[]> record) {
    if (folder.halt().isEmpty()) {
      for (Change change : folder.fold(List.of(record)).changes()) {
        change.deletedAt().ifPresent(seq -> store.expectDeletion(change.after().id(), seq));
      }
    }
  }

  private void readUnread(
      TopicPartition partition, Consumer<ConsumerRecord<String, byte[]>> receiver) {
    long from = firstUnread(partition);
    long end = ends.getOrDefault(partition, from);
    if (from < end) {
      PartitionScan.read(cluster, partition, from, end, receiver);
    }
  }

  private long firstUnread(TopicPartition partition) {
    return RecordMark.nextAfter(store.marks().get(partition.partition()));
  }
}
