package dev.drover.platform.log;

import dev.drover.model.SessionId;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Session;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Sender;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Removes the head of a partition: folds it, publishes the snapshot, and only then deletes. It can
 * die at any step, and can run twice at once.
 */
public final class Trimmer {
  private Trimmer() {}

  /** Trims the records below an offset that is past the partition's start. */
  public static void trim(
      Cluster cluster, Sender sender, TopicPartition partition, int partitions, long offset) {
    Snapshots snapshots = new Snapshots(cluster, partition, partitions);
    PartitionSnapshot from = snapshots.oldest();
    if (from.offset() > offset) {
      return;
    }
    Map<SessionId, Session> sessions = new HashMap<>(from.sessions());
    LogFolder folder = new LogFolder(partitions, id -> Optional.ofNullable(sessions.get(id)));
    PartitionScan.read(cluster, partition, from.offset(), offset, record -> fold(record, folder));
    folder.changed().forEach(session -> sessions.put(session.id(), session));
    // By the log's own time, so that every writer of this snapshot agrees.
    sessions.values().stream()
        .map(session -> session.span().updatedAt())
        .max(Comparator.naturalOrder())
        .ifPresent(latest -> sessions.values().removeIf(session -> session.isForgottenAt(latest)));
    snapshots.write(new PartitionSnapshot(offset, sessions), sender);
    cluster.deleteBelow(partition, offset);
    snapshots.deleteBelow(offset, sender);
  }

  private static void fold(ConsumerRecord<String, byte[]> record, LogFolder folder) {
    try {
      folder.judge(record);
    } catch (MalformedJsonException skippedByEveryReader) {
      // It changes no session.
    }
  }
}
