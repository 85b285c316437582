package dev.drover.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.json.Json;
import dev.drover.platform.kafka.CompactedLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A compacted topic with no broker, as in {@code new SettingsLog(new MemoryTopic())}. Opening it
 * again replays its records, as for a restart or a second gateway.
 */
public final class MemoryTopic implements CompactedLog, CompactedLog.Opener {
  private final List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
  private final List<ObjLongConsumer<List<ConsumerRecord<String, byte[]>>>> handlers =
      new ArrayList<>();
  private @Nullable RuntimeException writeFailure;
  private @Nullable Random luck;
  private long end;

  @Override
  public synchronized CompactedLog open(
      ObjLongConsumer<List<ConsumerRecord<String, byte[]>>> reader) {
    handlers.add(reader);
    reader.accept(List.copyOf(records), end);
    return this;
  }

  /** From now on writes fail with this, or succeed again if it is null. */
  public synchronized void failWrites(@Nullable RuntimeException failure) {
    writeFailure = failure;
    luck = null;
  }

  /** From now on one write in four fails, and half of those are stored all the same. */
  public synchronized void failSomeWrites(Random random, RuntimeException failure) {
    writeFailure = failure;
    luck = new Random(random.nextLong());
  }

  /** Keeps only each key's last record, as Kafka does in time. Gives the values that are left. */
  public synchronized List<String> compact() {
    Map<String, Long> last = new HashMap<>();
    records.forEach(record -> last.put(record.key(), record.offset()));
    records.removeIf(record -> record.value() == null || record.offset() != last.get(record.key()));
    return records.stream().map(record -> new String(record.value(), UTF_8)).toList();
  }

  @Override
  public synchronized CompletableFuture<Long> catchUp() {
    return CompletableFuture.completedFuture(end);
  }

  @Override
  public synchronized CompletableFuture<Long> write(
      Map<String, ?> written, Collection<String> deleted) {
    boolean fails = writeFailure != null && (luck == null || luck.nextInt(4) == 0);
    if (fails && (luck == null || luck.nextBoolean())) {
      return CompletableFuture.failedFuture(writeFailure);
    }
    int from = records.size();
    written.forEach((key, value) -> add(key, Json.bytes(value)));
    deleted.forEach(key -> add(key, null));
    List<ConsumerRecord<String, byte[]>> added = List.copyOf(records.subList(from, records.size()));
    handlers.forEach(handler -> handler.accept(added, end));
    return fails ? CompletableFuture.failedFuture(writeFailure) : catchUp();
  }

  @Override
  public void close() {}

  private void add(String key, byte @Nullable [] value) {
    records.add(new ConsumerRecord<>("compacted", 0, end++, key, value));
  }
}
