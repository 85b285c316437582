package dev.drover.platform.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Follows the settings topic, and writes to it. Safe on any thread. */
public final class SettingsLog implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Map<String, Class<? extends Setting>> KINDS =
      Map.of(
          StoredAgent.KIND,
          StoredAgent.class,
          StoredProject.KIND,
          StoredProject.class,
          StoredSecret.KIND,
          StoredSecret.class,
          StoredInstall.KIND,
          StoredInstall.class,
          StoredRefresh.KIND,
          StoredRefresh.class,
          StoredPolicy.KIND,
          StoredPolicy.class,
          StoredClaim.KIND,
          StoredClaim.class,
          StoredToken.KIND,
          StoredToken.class);

  private record Waiter(long position, CompletableFuture<Stored> reached) {}

  private final Cluster cluster;
  private final Sender sender;
  private final TopicPartition topic;
  private final Queue<Waiter> waiting = new ConcurrentLinkedQueue<>();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final TopicReader reader;
  private volatile Stored current = Stored.EMPTY;

  /** Blocks until it has read all that the topic holds. */
  public SettingsLog(Cluster cluster, Sender sender, Consumer<Throwable> onFatal) {
    this.cluster = cluster;
    this.sender = sender;
    this.topic = new TopicPartition(cluster.topics().settings(), 0);
    this.reader = TopicReader.replay(cluster, topic.topic(), this::apply, onFatal);
  }

  public Stored current() {
    return current;
  }

  /** The listener runs on the reader's thread. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Completes with all that any service has stored so far. */
  public CompletableFuture<Stored> catchUp() {
    return orFail(
        cluster.ends(List.of(topic)).thenCompose(ends -> reach(requireNonNull(ends.get(topic)))),
        "not_ready",
        "This service cannot catch up with Kafka. Try again.");
  }

  /** Stores records, then deletes keys, and completes once that is read back. */
  public CompletableFuture<Stored> write(
      List<? extends Setting> written, Collection<String> deleted) {
    // A deletion waits, so that it cannot succeed where the record that replaces it has failed.
    return orFail(
        lastOf(
                written.stream()
                    .map(each -> sender.send(topic.topic(), each.key(), Json.bytes(each))))
            .thenCompose(
                stored ->
                    lastOf(deleted.stream().map(key -> sender.send(topic.topic(), key, null)))
                        .thenApply(last -> Math.max(stored, last)))
            .thenCompose(last -> reach(last + 1)),
        "outcome_unknown",
        "Kafka has not confirmed the write. Repeat it.");
  }

  /** Stores a version of a secret, and deletes the older ones. */
  public CompletableFuture<Stored> write(StoredSecret secret) {
    return write(List.of(secret), current.keysOutdatedBy(secret));
  }

  @Override
  public void close() {
    reader.close();
  }

  private void apply(Iterable<ConsumerRecord<String, byte[]>> records, long position) {
    Map<String, @Nullable Setting> writes = new LinkedHashMap<>();
    for (ConsumerRecord<String, byte[]> record : records) {
      String key = requireNonNullElse(record.key(), "");
      Class<? extends Setting> kind = KINDS.get(key.substring(0, key.indexOf('/') + 1));
      if (kind != null) {
        writes.remove(key);
        writes.put(
            key,
            TopicReader.parse(record, kind)
                .filter(setting -> setting.v() <= Setting.FORMAT)
                .orElse(null));
      }
    }
    current = current.with(writes, position);
    listeners.forEach(Runnable::run);
    wake();
  }

  private CompletableFuture<Stored> reach(long position) {
    CompletableFuture<Stored> reached = new CompletableFuture<>();
    Waiter waiter = new Waiter(position, reached);
    waiting.add(waiter);
    reached
        .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete((stored, failure) -> waiting.remove(waiter));
    wake();
    return reached;
  }

  private void wake() {
    Stored now = current;
    waiting.stream()
        .filter(waiter -> waiter.position() <= now.position())
        .forEach(waiter -> waiter.reached().complete(now));
  }

  private static CompletableFuture<Long> lastOf(Stream<CompletableFuture<Long>> offsets) {
    return offsets.reduce(
        CompletableFuture.completedFuture(-1L), (one, other) -> one.thenCombine(other, Math::max));
  }

  private static CompletableFuture<Stored> orFail(
      CompletableFuture<Stored> work, String code, String sentence) {
    return work.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            failure -> {
              throw new DroverException(code, sentence, failure);
            });
  }
}
