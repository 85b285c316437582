package dev.drover.gateway.batches;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.OnDemandTopic;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps a {@link BatchTable} in step with its compacted topic. */
final class BatchTopic implements BatchLog, AutoCloseable {
  private final OnDemandTopic<BatchTable.Update> topic;
  private final InstantSource clock;
  private final Faults faults;
  private final BatchTable table = new BatchTable();
  private final List<Consumer<String>> listeners = new ArrayList<>();

  BatchTopic(
      Context context,
      CompactedLog.Opener opener,
      SettingsLog settings,
      InstantSource clock,
      Faults faults) {
    this.topic =
        new OnDemandTopic<>(
            "batches", context, opener, settings, faults, BatchTable::parse, this::apply);
    this.clock = clock;
    this.faults = faults;
  }

  void tick() {
    topic.tick();
  }

  boolean isOpening() {
    return topic.isOpening();
  }

  @Override
  public BatchTable table() {
    return table;
  }

  @Override
  public Future<Void> catchUp() {
    return topic.catchUp();
  }

  @Override
  public Future<Void> write(String batch, List<? extends BatchRecord> records) {
    Map<String, BatchRecord> byKey = new LinkedHashMap<>();
    records.forEach(record -> byKey.put(BatchTable.keyOf(batch, record.name()), record));
    return topic.write(byKey, List.of());
  }

  @Override
  public Future<Void> erase(String batch, Collection<String> names) {
    return topic.write(
        Map.of(), names.stream().map(name -> BatchTable.keyOf(batch, name)).toList());
  }

  @Override
  public void listen(Consumer<String> listener) {
    listeners.add(listener);
  }

  @Override
  public void close() {
    topic.close();
  }

  private void apply(List<BatchTable.Update> updates) {
    updates.forEach(update -> table.apply(update, clock.instant()));
    updates.stream()
        .map(BatchTable.Update::batch)
        .distinct()
        .forEach(
            batch ->
                listeners.forEach(
                    listener ->
                        faults.isolate(BatchTopic.class, null, () -> listener.accept(batch))));
  }
}
