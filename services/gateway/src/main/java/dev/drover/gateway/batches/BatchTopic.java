package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.platform.Resources;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredTopic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link BatchTable} in step with its compacted topic. The topic is made for the first
 * batch, and a record in the settings then tells the other gateways to follow it.
 */
final class BatchTopic implements BatchLog, AutoCloseable {
  private static final StoredTopic IN_USE = new StoredTopic(Setting.FORMAT, "batches");

  private final Context context;
  private final CompactedLog.Opener opener;
  private final SettingsLog settings;
  private final InstantSource clock;
  private final Faults faults;
  private final BatchTable table = new BatchTable();
  private final List<Consumer<String>> listeners = new ArrayList<>();
  private final Resources resources = new Resources();
  private @Nullable Future<CompactedLog> opened;

  BatchTopic(
      Context context,
      CompactedLog.Opener opener,
      SettingsLog settings,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.opener = opener;
    this.settings = settings;
    this.clock = clock;
    this.faults = faults;
  }

  /** Starts to follow the topic, once any gateway has used it. */
  void tick() {
    if (isInUse() && (opened == null || opened.failed())) {
      open().onFailure(failure -> faults.retrying(BatchTopic.class, null, failure));
    }
  }

  boolean isOpening() {
    return opened != null && !opened.isComplete();
  }

  @Override
  public BatchTable table() {
    return table;
  }

  @Override
  public Future<Void> catchUp() {
    Future<?> known = isInUse() ? Future.succeededFuture() : onLoop(settings.catchUp());
    return known.compose(
        ready ->
            isInUse()
                ? open().compose(topic -> onLoop(topic.catchUp()))
                : Future.succeededFuture());
  }

  @Override
  public Future<Void> write(String batch, List<? extends BatchRecord> records) {
    Map<String, BatchRecord> byKey = new LinkedHashMap<>();
    records.forEach(record -> byKey.put(BatchTable.keyOf(batch, record.name()), record));
    return open()
        .compose(
            topic ->
                isInUse()
                    ? Future.succeededFuture(topic)
                    : onLoop(settings.write(List.of(IN_USE), List.of())).map(topic))
        .compose(topic -> onLoop(topic.write(byKey, List.of())));
  }

  @Override
  public Future<Void> erase(String batch, Collection<String> names) {
    List<String> keys = names.stream().map(name -> BatchTable.keyOf(batch, name)).toList();
    return open().compose(topic -> onLoop(topic.write(Map.of(), keys)));
  }

  @Override
  public void listen(Consumer<String> listener) {
    listeners.add(listener);
  }

  @Override
  public void close() {
    resources.close();
  }

  private boolean isInUse() {
    return settings.current().has(IN_USE);
  }

  private Future<CompactedLog> open() {
    if (opened == null || opened.failed()) {
      opened =
          context.executeBlocking(
              () -> resources.add(opener.open((records, next) -> read(records))), false);
    }
    return opened;
  }

  /** Parses on the reader's thread, and leaves the rest to the event loop. */
  private void read(List<ConsumerRecord<String, byte[]>> records) {
    List<BatchTable.Update> updates =
        records.stream()
            .map(record -> BatchTable.parse(requireNonNullElse(record.key(), ""), record.value()))
            .toList();
    context.runOnContext(
        ignored -> {
          updates.forEach(update -> table.apply(update, clock.instant()));
          updates.stream()
              .map(BatchTable.Update::batch)
              .distinct()
              .forEach(
                  batch ->
                      listeners.forEach(
                          listener ->
                              faults.isolate(
                                  BatchTopic.class, null, () -> listener.accept(batch))));
        });
  }

  /** It takes its turn on the loop, and so comes after the records that were read for it. */
  private Future<Void> onLoop(CompletableFuture<?> work) {
    return Future.fromCompletionStage(work, context)
        .compose(done -> Futures.attemptOn(context, Future::succeededFuture));
  }
}
