package dev.drover.platform.kafka;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Writes records in the order given, from any thread, without blocking it. Nothing here bounds what
 * waits: each caller keeps its own budget of unacknowledged bytes.
 */
public interface Sender extends AutoCloseable {
  /** How long closing waits for records to reach the producer, and again for Kafka to take them. */
  Duration FLUSH_PATIENCE = Duration.ofSeconds(3);

  /** Completes with the record's offset, on a thread that must not be kept waiting. */
  CompletableFuture<Long> send(ProducerRecord<String, byte[]> record);

  default CompletableFuture<Long> send(
      String topic, String key, byte @Nullable [] value, Header... headers) {
    return send(new ProducerRecord<>(topic, null, key, value, List.of(headers)));
  }

  /**
   * Sends one or more records of one partition. Completes with the last one's offset, or fails if
   * any of them does.
   */
  default CompletableFuture<Long> sendAll(List<ProducerRecord<String, byte[]>> records) {
    return records.stream()
        .map(this::send)
        .reduce((earlier, later) -> earlier.thenCompose(stored -> later))
        .orElseThrow();
  }

  /** Blocks briefly for what is unsent. */
  @Override
  void close();
}
