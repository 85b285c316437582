package dev.drover.gateway.log;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Batch;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.Store;
import dev.drover.gateway.store.StoreReader;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.kafka.Topics;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The part of a {@link SessionLog} that needs no broker: it folds records, tells listeners, and
 * keeps the store. A subclass supplies the records, and appends.
 */
abstract class FoldedLog implements SessionLog, AutoCloseable {
  /** How much may be delivered but not yet in the store. Past it, reading waits for the disk. */
  private static final int UNSTORED_BYTES = 32 << 20;

  private record Barrier(BooleanSupplier passed, Promise<Void> promise) {}

  final Context context;
  final Resources resources = new Resources();
  final Store store;

  private final Faults faults;
  private final ReadMeter meter;
  private final BatchFolder folder;
  private final Semaphore unstoredBudget = new Semaphore(UNSTORED_BYTES);
  private final Promise<DroverException> halted = Promise.promise();
  private final List<Listener> listeners = new ArrayList<>();
  private final Map<SessionId, Session> active = new LinkedHashMap<>();
  private final List<Barrier> barriers = new ArrayList<>();

  private final long[] positions;

  private long appliedBatch;
  private volatile long storedBatch;
  private long skipped;

  /**
   * Goes on from what {@code writer} has stored in {@code file}.
   *
   * @param mirror also gets each change, on the store's thread
   */
  FoldedLog(
      Context context,
      int partitions,
      Path file,
      StoreWriter writer,
      ObjectStore blobs,
      Consumer<Change> mirror,
      InstantSource clock,
      Faults faults,
      Consumer<Throwable> onFatal) {
    this.context = context;
    this.faults = faults;
    meter = new ReadMeter(clock);
    positions = new long[partitions];
    writer.marks().forEach((partition, mark) -> positions[partition] = mark.offset() + 1);
    Consumer<Change> isolatedMirror =
        change ->
            faults.isolate(mirror.getClass(), change.after().id(), () -> mirror.accept(change));
    store =
        resources.add(
            new Store(
                context,
                file,
                writer,
                blobs,
                isolatedMirror,
                this::stored,
                meter::isCatchingUp,
                faults,
                onFatal));
    StoreReader lookups = resources.add(new StoreReader(file));
    lookups.activeSessions().forEach(session -> active.put(session.id(), session));
    folder =
        new BatchFolder(
            partitions,
            lookups::session,
            () -> storedBatch,
            (session, fault) -> faults.report(BatchFolder.class, session, fault));
  }

  @Override
  public void listen(Listener listener) {
    listeners.add(listener);
  }

  @Override
  public Future<DroverException> halted() {
    return halted.future();
  }

  public ReadMeter meter() {
    return meter;
  }

  /** How many records since the start were no events. */
  public long skipped() {
    return skipped;
  }

  @Override
  public int partitions() {
    return positions.length;
  }

  @Override
  public long readUpTo(SessionId session) {
    return positions[Topics.partitionOf(session, positions.length)] - 1;
  }

  @Override
  public List<Long> readUpTo() {
    return Arrays.stream(positions).mapToObj(next -> next - 1).toList();
  }

  @Override
  public Map<SessionId, Session> active() {
    return Collections.unmodifiableMap(active);
  }

  @Override
  public Future<Optional<Session>> find(SessionId id) {
    Session session = active.get(id);
    return session != null
        ? Future.succeededFuture(Optional.of(session))
        : query(reader -> reader.session(id));
  }

  @Override
  public <T> Future<T> query(Function<StoreReader, T> query) {
    return allStored().compose(ignored -> store.read(query));
  }

  @Override
  public <T> Future<T> report(Requester requester, Function<StoreReader, T> query) {
    return allStored().compose(ignored -> store.report(requester, query));
  }

  @Override
  public <T> Future<T> queryStored(Function<StoreReader, T> query) {
    return store.read(query);
  }

  @Override
  public Future<Boolean> indexed() {
    return allStored().compose(ignored -> store.indexed());
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Answers the append whose record carried this tag, if it is waiting here. */
  abstract void reply(String tag, AppendOutcome outcome);

  /** The offset of the next record to read. */
  long position(int partition) {
    return positions[partition];
  }

  /**
   * Folds records and hands them to the event loop. Call it from one thread, which it blocks while
   * the store is too far behind.
   *
   * @return false if the log has {@link #halted}, after which it must not be called again
   */
  boolean fold(Iterable<ConsumerRecord<String, byte[]>> records) throws InterruptedException {
    meter.count(records);
    Batch batch = folder.fold(records);
    unstoredBudget.acquire(costOf(batch));
    context.runOnContext(ignored -> apply(batch));
    folder.halt().ifPresent(why -> context.runOnContext(ignored -> halted.complete(why)));
    return folder.halt().isEmpty();
  }

  private void apply(Batch batch) {
    appliedBatch = batch.number();
    skipped += batch.skipped();
    batch.marks().forEach((partition, mark) -> positions[partition] = mark.offset() + 1);
    store.write(batch);
    for (Change change : batch.changes()) {
      Session session = change.after();
      active.compute(session.id(), (id, old) -> Change.isActive(session) ? session : null);
      tell(session.id(), listener -> listener.onChange(change));
    }
    // Vert.x keeps what a future's handler throws from the code that completes the future.
    batch.replies().forEach(this::reply);
    passBarriers();
  }

  private void stored(Batch batch) {
    storedBatch = batch.number();
    unstoredBudget.release(costOf(batch));
    for (Change change : batch.changes()) {
      tell(change.after().id(), listener -> listener.onStored(change));
    }
    passBarriers();
  }

  private void tell(SessionId session, Consumer<Listener> news) {
    for (Listener listener : listeners) {
      if (!faults.isolate(listener.getClass(), session, () -> news.accept(listener))) {
        faults.isolate(listener.getClass(), session, () -> listener.onFault(session));
      }
    }
  }

  /** Even a batch of rejected records takes some room, so their number is bounded too. */
  private static int costOf(Batch batch) {
    return Math.min(UNSTORED_BYTES, batch.bytes() + 1024);
  }

  private Future<Void> allStored() {
    long batch = appliedBatch;
    store.hurry();
    return when(() -> storedBatch >= batch);
  }

  /** Completes once the condition holds, which is checked after each batch. */
  Future<Void> when(BooleanSupplier passed) {
    if (passed.getAsBoolean()) {
      return Future.succeededFuture();
    }
    Promise<Void> promise = Promise.promise();
    barriers.add(new Barrier(passed, promise));
    return promise.future();
  }

  private void passBarriers() {
    List<Barrier> passed = new ArrayList<>();
    barriers.removeIf(barrier -> barrier.passed().getAsBoolean() && passed.add(barrier));
    passed.forEach(barrier -> barrier.promise().complete());
  }
}
