package dev.drover.platform.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Many records, of which only a few megabytes wait for Kafka at a time. Every method blocks. */
public final class BulkWrite {
  private static final int UNCONFIRMED_BYTES = 8 << 20;

  private final Cluster cluster;
  private final Sender sender;
  private final TopicPartition partition;
  private final List<CompletableFuture<Long>> unconfirmed = new ArrayList<>();
  private long unconfirmedBytes;
  private long end;

  public BulkWrite(Cluster cluster, Sender sender, TopicPartition partition) {
    this.cluster = cluster;
    this.sender = sender;
    this.partition = partition;
  }

  /** With no value, it is a tombstone. */
  public void add(String key, byte @Nullable [] value) {
    unconfirmed.add(
        sender.send(new ProducerRecord<>(partition.topic(), partition.partition(), key, value)));
    unconfirmedBytes += key.length() + (value == null ? 0 : value.length);
    if (unconfirmedBytes > UNCONFIRMED_BYTES) {
      confirm();
    }
  }

  /** Returns once Kafka has all so far, with the offset after the last, or 0 if there was none. */
  public long confirm() {
    unconfirmed.forEach(offset -> end = cluster.await(offset) + 1);
    unconfirmed.clear();
    unconfirmedBytes = 0;
    return end;
  }
}
