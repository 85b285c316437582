package dev.drover.gateway.log;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.event.Event;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SessionLog} that follows Kafka's topic of events. Once it is open, use it only on the
 * gateway's event loop.
 */
public final class Replica extends FoldedLog {
  private static final Duration CATCH_UP_PATIENCE = Duration.ofSeconds(10);

  private final Cluster cluster;
  private final List<TopicPartition> partitions;
  private final InstantSource clock;
  private final Sender sender;
  private final Appender appender;
  private final HistoryMirror history;
  private final OpenSegments openSegments;

  private Replica(
      Context context,
      Cluster cluster,
      List<TopicPartition> partitions,
      Path file,
      StoreWriter writer,
      HistoryMirror history,
      Blobs blobs,
      Consumer<Change> mirror,
      InstantSource clock,
      Faults faults,
      Consumer<Throwable> onFatal) {
    super(context, partitions.size(), file, writer, blobs.store(), mirror, clock, faults, onFatal);
    this.cluster = cluster;
    this.partitions = partitions;
    this.clock = clock;
    this.history = resources.add(history);
    openSegments = new OpenSegments(partitions.size());
    sender = resources.add(cluster.durableSender("gateway"));
    appender = new Appender(context, sender, cluster.topics().events(), blobs);
  }

  /**
   * Opens the store and starts reading. Blocks until the log is read up to where it ended when this
   * began.
   *
   * @param mirror also gets each change, on the store's thread
   */
  public static Replica open(
      Context context,
      Cluster cluster,
      Path directory,
      Blobs blobs,
      BlobStoreId blobStoreId,
      Consumer<Change> mirror,
      InstantSource clock,
      Faults faults,
      Consumer<Throwable> onFatal) {
    Supplier<Replica> attempt =
        () ->
            openOnce(
                context, cluster, directory, blobs, blobStoreId, mirror, clock, faults, onFatal);
    try {
      return attempt.get();
    } catch (DroverException e) {
      if (!(e.getCause() instanceof OffsetOutOfRangeException)) {
        throw e;
      }
      // A trim has overtaken the reading, and has left a snapshot to go on from.
      return attempt.get();
    }
  }

  private static Replica openOnce(
      Context context,
      Cluster cluster,
      Path directory,
      Blobs blobs,
      BlobStoreId blobStoreId,
      Consumer<Change> mirror,
      InstantSource clock,
      Faults faults,
      Consumer<Throwable> onFatal) {
    String topic = cluster.topics().events();
    TopicDescription description = cluster.describe(topic);
    List<TopicPartition> partitions =
        description.partitions().stream()
            .map(p -> new TopicPartition(topic, p.partition()))
            .toList();
    Map<TopicPartition, Long> ends = cluster.await(cluster.ends(partitions));

    Path file = StoreWriter.fileIn(directory);
    KafkaConsumer<String, byte[]> consumer = cluster.consumer("replica-" + Ids.random());
    HistoryMirror history = new HistoryMirror(cluster, partitions.size(), blobStoreId);
    StoreWriter writer = StoreRecovery.open(cluster, file, description, ends, history, consumer);
    CompletableFuture<Void> caughtUp = new CompletableFuture<>();
    Consumer<Throwable> fail =
        failure -> {
          if (!caughtUp.completeExceptionally(failure)) {
            onFatal.accept(failure);
          }
        };
    Replica replica =
        new Replica(
            context,
            cluster,
            partitions,
            file,
            writer,
            history,
            blobs,
            mirror,
            clock,
            faults,
            fail);
    context.runOnContext(
        ignored -> replica.when(() -> replica.hasReached(ends)).onSuccess(caughtUp::complete));
    replica.resources.add(TopicReader.resume(topic, consumer, replica::read, fail));
    replica.halted().onSuccess(why -> caughtUp.complete(null));
    replica.awaitOrClose(caughtUp);
    replica.writeHeaders(ends);
    history.start(replica.store::updateHistory, onFatal);
    return replica;
  }

  @Override
  public Future<AppendOutcome> append(Event event) {
    return appender.append(event);
  }

  /** How many records of the log it has yet to read. */
  public Future<Long> lag() {
    return inTime(Future.fromCompletionStage(cluster.ends(partitions), context))
        .map(ends -> ends.entrySet().stream().mapToLong(this::unread).sum());
  }

  @Override
  public Future<Void> catchUp() {
    return inTime(
        Future.fromCompletionStage(cluster.ends(partitions), context)
            .compose(ends -> when(() -> hasReached(ends) || halted().isComplete())));
  }

  public HistoryMirror history() {
    return history;
  }

  /** Any viewer may read it, so it names no session. */
  public Optional<String> missingHistory() {
    return store.lacksHistory()
        ? Optional.of(
            "A stretch of sealed history is missing or damaged. The gateway's log names it. Restore it from a backup, or delete its session.")
        : Optional.empty();
  }

  public OpenSegments openSegments() {
    return openSegments;
  }

  /** Appends the record that has every sealer cut the partition there. Completes with the cut. */
  public Future<Long> askForCut(int partition) {
    return Future.fromCompletionStage(sendHeader(partition, clock.instant()), context)
        .map(offset -> offset + 1);
  }

  /** Drops the events that are no longer kept. It blocks, so call it off the event loop. */
  public void prune() {
    Map<TopicPartition, Long> starts = cluster.await(cluster.starts(partitions));
    // Otherwise records that were trimmed because they are sealed would seem to have expired.
    history.catchUp();
    store.trim(partition -> requireNonNull(starts.get(partitions.get(partition))), clock.instant());
  }

  @Override
  void reply(String tag, AppendOutcome outcome) {
    appender.reply(tag, outcome);
  }

  private static <T> Future<T> inTime(Future<T> answer) {
    return answer
        .timeout(CATCH_UP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .recover(
            failure ->
                Future.failedFuture(
                    ErrorCode.NOT_READY.exception(
                        "This gateway cannot catch up with Kafka. Try again.", failure)));
  }

  private void awaitOrClose(CompletableFuture<Void> caughtUp) {
    try {
      caughtUp.join();
    } catch (CompletionException e) {
      close();
      throw e.getCause() instanceof DroverException known ? known : e;
    }
  }

  private void writeHeaders(Map<TopicPartition, Long> ends) {
    partitions.stream()
        .filter(partition -> Objects.equals(ends.get(partition), 0L))
        .map(empty -> sendHeader(empty.partition(), null))
        .toList()
        .forEach(cluster::await);
  }

  private CompletableFuture<Long> sendHeader(int partition, @Nullable Instant time) {
    byte[] header = Json.bytes(LogHeader.of(partitions.size(), time));
    return sender.send(new ProducerRecord<>(cluster.topics().events(), partition, null, header));
  }

  /** On the reader's thread. */
  private void read(ConsumerRecords<String, byte[]> records) throws InterruptedException {

    if (!fold(records)) {
      // Nothing after that record may be folded. Closing the reader ends this wait.
      new CountDownLatch(1).await();
    }
    records
        .partitions()
        .forEach(each -> openSegments.count(each.partition(), records.records(each)));
  }

  private boolean hasReached(Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream().allMatch(end -> unread(end) == 0);
  }

  private long unread(Map.Entry<TopicPartition, Long> end) {
    return Math.max(0, end.getValue() - position(end.getKey().partition()));
  }
}
