package dev.drover.gateway.loop;

import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.Resources;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredTopic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Follows a compacted topic that is made for its first record. A record in the settings then tells
 * the other gateways to follow it too.
 *
 * @param <U> a record, parsed
 */
public final class OnDemandTopic<U> implements AutoCloseable {
  private final StoredTopic inUse;
  private final Context context;
  private final CompactedLog.Opener opener;
  private final SettingsLog settings;
  private final Faults faults;
  private final BiFunction<String, byte @Nullable [], U> parser;
  private final Consumer<List<U>> reader;
  private final Resources resources = new Resources();
  private @Nullable Future<CompactedLog> opened;

  /**
   * @param parser gets each key and value off the event loop. A deletion has no value.
   * @param reader gets the results on the event loop, in the topic's order
   */
  public OnDemandTopic(
      String name,
      Context context,
      CompactedLog.Opener opener,
      SettingsLog settings,
      Faults faults,
      BiFunction<String, byte @Nullable [], U> parser,
      Consumer<List<U>> reader) {
    this.inUse = new StoredTopic(Setting.FORMAT, name);
    this.context = context;
    this.opener = opener;
    this.settings = settings;
    this.faults = faults;
    this.parser = parser;
    this.reader = reader;
  }

  /** Starts to follow the topic, once any gateway has used it. */
  public void tick() {
    if (isInUse() && (opened == null || opened.failed())) {
      open().onFailure(failure -> faults.retrying(OnDemandTopic.class, null, failure));
    }
  }

  public boolean isOpening() {
    return opened != null && !opened.isComplete();
  }

  /** Completes once the reader has had all that any gateway has stored so far. */
  public Future<Void> catchUp() {
    Future<?> known = isInUse() ? Future.succeededFuture() : onLoop(settings.catchUp());
    return known.compose(
        ready ->
            isInUse()
                ? open().compose(topic -> onLoop(topic.catchUp()))
                : Future.succeededFuture());
  }

  /** Stores values as JSON, in order, then deletes keys. Completes once the reader has had that. */
  public Future<Void> write(Map<String, ?> written, Collection<String> deleted) {
    return open()
        .compose(
            topic ->
                isInUse()
                    ? Future.succeededFuture(topic)
                    : onLoop(settings.write(List.of(inUse), List.of())).map(topic))
        .compose(topic -> onLoop(topic.write(written, deleted)));
  }

  @Override
  public void close() {
    resources.close();
  }

  private boolean isInUse() {
    return settings.current().has(inUse);
  }

  private Future<CompactedLog> open() {
    if (opened == null || opened.failed()) {
      opened =
          context.executeBlocking(
              () -> resources.add(opener.open((records, next) -> read(records))), false);
    }
    return opened;
  }

  private void read(List<ConsumerRecord<String, byte[]>> records) {
    List<U> parsed =
        records.stream()
            .map(record -> parser.apply(requireNonNullElse(record.key(), ""), record.value()))
            .toList();
    context.runOnContext(ignored -> reader.accept(parsed));
  }

  /** It takes its turn on the loop, and so comes after the records that were read for it. */
  private Future<Void> onLoop(CompletableFuture<?> work) {
    return Future.fromCompletionStage(work, context)
        .compose(done -> Futures.attemptOn(context, Future::succeededFuture));
  }
}
