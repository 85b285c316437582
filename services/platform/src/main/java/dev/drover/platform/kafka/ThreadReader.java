package dev.drover.platform.kafka;

import dev.drover.model.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls a consumer on a thread of its own, and hands over each batch there. */
final class ThreadReader implements TopicReader {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadReader.class);

  private static final int BATCH_BYTES = 1 << 20;
  private static final int RECORD_OVERHEAD_BYTES = 200;

  private final KafkaConsumer<String, byte[]> consumer;
  private final Thread thread;
  private volatile boolean closed;

  ThreadReader(
      String topic,
      KafkaConsumer<String, byte[]> consumer,
      Handler handler,
      Consumer<Throwable> onFatal) {
    this.consumer = consumer;
    this.thread = Daemons.named("drover-read-" + topic).newThread(() -> run(handler, onFatal));
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join(Cluster.PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  TopicReader start() {
    thread.start();
    return this;
  }

  private void run(Handler handler, Consumer<Throwable> onFatal) {
    try {
      while (!closed) {
        ConsumerRecords<String, byte[]> records = poll();
        if (!records.isEmpty()) {
          handler.accept(records);
        }
      }
    } catch (InterruptedException | InterruptException e) {
      LOG.debug("{} was closed", thread.getName());
    } catch (RuntimeException | Error e) {
      if (!closed) {
        onFatal.accept(e);
      }
    } finally {
      // A pending interrupt would cut the consumer's own closing short.
      Thread.interrupted();
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private ConsumerRecords<String, byte[]> poll() {
    try {
      ConsumerRecords<String, byte[]> first = consumer.poll(POLL);
      return first.count() == Cluster.POLL_RECORDS ? withMore(first) : first;
    } catch (OffsetOutOfRangeException e) {
      throw TopicReader.truncated(e);
    }
  }

  /**
   * Adds what the consumer has at hand, as a large batch costs its handler less for each record.
   */
  private ConsumerRecords<String, byte[]> withMore(ConsumerRecords<String, byte[]> first) {
    Map<TopicPartition, List<ConsumerRecord<String, byte[]>>> batch = new HashMap<>();
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    long bytes = 0;
    for (ConsumerRecords<String, byte[]> polled = first; ; polled = consumer.poll(Duration.ZERO)) {
      for (TopicPartition partition : polled.partitions()) {
        List<ConsumerRecord<String, byte[]>> records =
            batch.computeIfAbsent(partition, any -> new ArrayList<>());
        for (ConsumerRecord<String, byte[]> record : polled.records(partition)) {
          records.add(record);
          bytes += RECORD_OVERHEAD_BYTES + record.serializedValueSize();
        }
      }
      next.putAll(polled.nextOffsets());
      if (polled.count() < Cluster.POLL_RECORDS || bytes >= BATCH_BYTES) {
        return new ConsumerRecords<>(batch, next);
      }
    }
  }
}
