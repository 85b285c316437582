package dev.drover.platform.kafka;

import dev.drover.model.Daemons;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Calls a producer on a thread of its own. */
final class ThreadSender implements Sender {
  private final Producer<String, byte[]> producer;

  /** {@code KafkaProducer.send} blocks while it lacks metadata or buffer space. */
  private final ExecutorService thread;

  ThreadSender(String name, Producer<String, byte[]> producer) {
    this.producer = producer;
    this.thread = Executors.newSingleThreadExecutor(Daemons.named("drover-send-" + name));
  }

  @Override
  public CompletableFuture<Long> send(ProducerRecord<String, byte[]> record) {
    return sendAll(List.of(record));
  }

  @Override
  public CompletableFuture<Long> sendAll(List<ProducerRecord<String, byte[]>> records) {
    CompletableFuture<Long> stored = new CompletableFuture<>();
    try {
      thread.execute(() -> sendNow(records, stored));
    } catch (RejectedExecutionException e) {
      stored.completeExceptionally(e);
    }
    return stored;
  }

  private void sendNow(
      List<ProducerRecord<String, byte[]>> records, CompletableFuture<Long> stored) {
    AtomicInteger unanswered = new AtomicInteger(records.size());
    // A partition's records are answered in order, so the last answer has the last offset.
    Callback answer =
        (metadata, failure) -> {
          if (failure != null) {
            stored.completeExceptionally(failure);
          } else if (unanswered.decrementAndGet() == 0) {
            stored.complete(metadata.offset());
          }
        };
    try {
      for (ProducerRecord<String, byte[]> record : records) {
        producer.send(record, answer);
      }
    } catch (RuntimeException e) {
      stored.completeExceptionally(e);
    }
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(FLUSH_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    producer.close(FLUSH_PATIENCE);
    thread.shutdownNow();
  }
}
