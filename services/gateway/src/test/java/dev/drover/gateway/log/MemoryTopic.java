package dev.drover.gateway.log;

import dev.drover.model.json.Json;
import dev.drover.platform.kafka.CompactedLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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

  @Override
  public synchronized CompactedLog open(
      ObjLongConsumer<List<ConsumerRecord<String, byte[]>>> reader) {
    handlers.add(reader);
    reader.accept(List.copyOf(records), records.size());
    return this;
  }

  /** From now on writes fail with this, or succeed again if it is null. */
  public synchronized void failWrites(@Nullable RuntimeException failure) {
    writeFailure = failure;
  }

  @Override
  public synchronized CompletableFuture<Long> catchUp() {
    return CompletableFuture.completedFuture((long) records.size());
  }

  @Override
  public synchronized CompletableFuture<Long> write(
      Map<String, ?> written, Collection<String> deleted) {
    if (writeFailure != null) {
      return CompletableFuture.failedFuture(writeFailure);
    }
    int from = records.size();
    written.forEach((key, value) -> add(key, Json.bytes(value)));
    deleted.forEach(key -> add(key, null));
    List<ConsumerRecord<String, byte[]>> added = List.copyOf(records.subList(from, records.size()));
    handlers.forEach(handler -> handler.accept(added, records.size()));
    return catchUp();
  }

  @Override
  public void close() {}

  private void add(String key, byte @Nullable [] value) {
    records.add(new ConsumerRecord<>("compacted", 0, records.size(), key, value));
  }
}
