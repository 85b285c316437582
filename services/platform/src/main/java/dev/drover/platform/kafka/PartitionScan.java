package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/** Reads the records between two offsets. */
public final class PartitionScan {
  private PartitionScan() {}

  public static long startOf(Cluster cluster, TopicPartition partition) {
    return requireNonNull(cluster.await(cluster.starts(List.of(partition))).get(partition));
  }

  public static long endOf(Cluster cluster, TopicPartition partition) {
    return requireNonNull(cluster.await(cluster.ends(List.of(partition))).get(partition));
  }

  public static void read(
      Cluster cluster,
      TopicPartition partition,
      long from,
      long below,
      Consumer<ConsumerRecord<String, byte[]>> receiver) {
    read(cluster, Map.of(partition, from), Map.of(partition, below), receiver);
  }

  /** Reads several partitions at once, each from one offset to below another. */
  public static void read(
      Cluster cluster,
      Map<TopicPartition, Long> from,
      Map<TopicPartition, Long> below,
      Consumer<ConsumerRecord<String, byte[]>> receiver) {
    Map<TopicPartition, Long> unread = new HashMap<>(below);
    unread.entrySet().removeIf(end -> from.getOrDefault(end.getKey(), 0L) >= end.getValue());
    if (unread.isEmpty()) {
      return;
    }
    try (KafkaConsumer<String, byte[]> consumer = cluster.scanner("scan-" + Ids.random())) {
      consumer.assign(unread.keySet());
      unread
          .keySet()
          .forEach(partition -> consumer.seek(partition, from.getOrDefault(partition, 0L)));
      long deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
      while (!unread.isEmpty()) {
        ConsumerRecords<String, byte[]> records = consumer.poll(Duration.ofSeconds(1));
        unread.forEach(
            (partition, end) ->
                records.records(partition).stream()
                    .filter(record -> record.offset() < end)
                    .forEach(receiver));
        unread.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
        // Later records of a partition that is done would hide that another has stalled.
        consumer.pause(
            consumer.assignment().stream().filter(one -> !unread.containsKey(one)).toList());
        if (!records.isEmpty()) {
          deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
          continue;
        }
        // One proof that fails ends the round, so that an outage costs no wait for each partition.
        for (var end : Map.copyOf(unread).entrySet()) {
          if (!CompactedTail.isGone(
              cluster, end.getKey(), consumer.position(end.getKey()), end.getValue())) {
            break;
          }
          unread.remove(end.getKey());
          deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
        }
        if (!unread.isEmpty() && System.nanoTime() > deadline) {
          throw Cluster.stoppedAnswering();
        }
      }
    } catch (OffsetOutOfRangeException e) {
      throw TopicReader.truncated(e);
    }
  }
}
