package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a compacted topic of one partition, and writes to it. A write completes once it has been
 * read back. Safe on any thread.
 */
public final class CompactedTopic implements CompactedLog {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Duration STALL = Duration.ofSeconds(2);
  private static final Logger LOG = LoggerFactory.getLogger(CompactedTopic.class);

  private record Waiter(long position, CompletableFuture<Long> reached) {}

  private final Cluster cluster;
  private final Sender sender;
  private final TopicPartition topic;
  private final Queue<Waiter> waiting = new ConcurrentLinkedQueue<>();
  private final TopicReader reader;
  private final AtomicLong position = new AtomicLong();
  private final AtomicBoolean probingTail = new AtomicBoolean();

  /**
   * Blocks until it has read all that the topic holds.
   *
   * @param handler gets records and the offset after them, on the reader's thread
   */
  public CompactedTopic(
      Cluster cluster,
      Sender sender,
      String topic,
      ObjLongConsumer<List<ConsumerRecord<String, byte[]>>> handler,
      Consumer<Throwable> onFatal) {
    this.cluster = cluster;
    this.sender = sender;
    this.topic = new TopicPartition(topic, 0);
    this.reader =
        TopicReader.replay(
            cluster,
            topic,
            (records, next) -> {
              handler.accept(records, next);
              moveTo(next);
            },
            onFatal);
  }

  @Override
  public CompletableFuture<Long> catchUp() {
    return orFail(
        cluster.ends(List.of(topic)).thenCompose(ends -> reachEnd(requireNonNull(ends.get(topic)))),
        "not_ready",
        "This service cannot catch up with Kafka. Try again.");
  }

  @Override
  public CompletableFuture<Long> write(Map<String, ?> written, Collection<String> deleted) {
    // A deletion waits, so that it cannot succeed where the record that replaces it has failed.
    return orFail(
        lastOf(
                written.entrySet().stream()
                    .map(
                        each ->
                            sender.send(topic.topic(), each.getKey(), Json.bytes(each.getValue()))))
            .thenCompose(
                stored ->
                    lastOf(deleted.stream().map(key -> sender.send(topic.topic(), key, null)))
                        .thenApply(last -> Math.max(stored, last)))
            .thenCompose(last -> reach(last + 1)),
        "outcome_unknown",
        "Kafka has not confirmed the write. Repeat it.");
  }

  @Override
  public void close() {
    reader.close();
  }

  /** After a long outage, the last records may have been compacted away before they were read. */
  private CompletableFuture<Long> reachEnd(long end) {
    CompletableFuture<Long> reached = reach(end);
    if (!reached.isDone()) {
      CompletableFuture.delayedExecutor(STALL.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                if (!reached.isDone() && probingTail.compareAndSet(false, true)) {
                  Daemons.named("drover-tail").newThread(() -> passGoneTail(end)).start();
                }
              });
    }
    return reached;
  }

  private void passGoneTail(long end) {
    try {
      if (CompactedTail.isGone(cluster, topic, position.get(), end)) {
        moveTo(end);
      }
    } catch (KafkaException | DroverException e) {
      LOG.debug("The end of {} could not be examined", topic, e);
    } finally {
      probingTail.set(false);
    }
  }

  private void moveTo(long next) {
    position.accumulateAndGet(next, Math::max);
    wake();
  }

  private CompletableFuture<Long> reach(long wanted) {
    CompletableFuture<Long> reached = new CompletableFuture<>();
    Waiter waiter = new Waiter(wanted, reached);
    waiting.add(waiter);
    reached
        .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete((at, failure) -> waiting.remove(waiter));
    wake();
    return reached;
  }

  private void wake() {
    long now = position.get();
    waiting.stream()
        .filter(waiter -> waiter.position() <= now)
        .forEach(waiter -> waiter.reached().complete(now));
  }

  private static CompletableFuture<Long> lastOf(Stream<CompletableFuture<Long>> offsets) {
    return offsets.reduce(
        CompletableFuture.completedFuture(-1L), (one, other) -> one.thenCombine(other, Math::max));
  }

  private static CompletableFuture<Long> orFail(
      CompletableFuture<Long> work, String code, String sentence) {
    return work.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            failure -> {
              throw new DroverException(code, sentence, failure);
            });
  }
}
