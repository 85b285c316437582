package dev.drover.gateway.store;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Requester;
import dev.drover.model.Daemons;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.ObjectStore;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store as the event loop sees it. Batches share a transaction, for which they wait a moment
 * unless a query needs them: no live event waits for the store. Queries run on other threads.
 */
public final class Store implements AutoCloseable {
  private static final Duration LINGER = Duration.ofMillis(100);

  /** With this much, a transaction's own cost no longer counts. */
  private static final int ENOUGH_BYTES = 1 << 20;

  private static final Duration ERASE_RETRY = Duration.ofMillis(250);

  private final Context context;
  private final StoreWriter writer;
  private final StoreReader reader;
  private final StretchCache stretches;
  private final MissingStretches missing = new MissingStretches();
  private final SealedReads sealedReads;
  private final ReportRunner reports;
  private final Indexer indexer;
  private final Consumer<Change> mirror;
  private final Consumer<Batch> onStored;
  private final Consumer<Throwable> onFatal;
  private final ExecutorService writing = thread("drover-store-write");
  private final ExecutorService reading = thread("drover-store-read");

  private final List<Batch> waiting = new ArrayList<>();
  private long waitingBytes;
  private long timer;
  private boolean due;
  private boolean busy;
  private boolean hasMoreToErase;
  private volatile boolean erasing;
  private volatile boolean closed;

  public Store(
      Context context,
      Path file,
      StoreWriter writer,
      ObjectStore blobs,
      Consumer<Change> mirror,
      Consumer<Batch> onStored,
      BooleanSupplier isCatchingUp,
      Faults faults,
      Consumer<Throwable> onFatal) {
    this.context = context;
    this.writer = writer;
    this.stretches = new StretchCache(blobs);
    this.reader = new StoreReader(file, stretches::atHand);
    this.sealedReads = new SealedReads(context, () -> new StoreReader(file, stretches::fetch));
    this.reports = new ReportRunner(context, file, stretches::fetch, () -> relieveJournal(file));
    this.indexer =
        new Indexer(
            context,
            new StoreReader(file, stretches::fetchOnce),
            passages -> betweenBatches(() -> writer.index(passages)),
            (session, failure) -> {
              noteFailure(failure);
              faults.retrying(Indexer.class, session, failure);
            },
            isCatchingUp,
            onFatal);
    this.mirror = mirror;
    this.onStored = onStored;
    this.onFatal = onFatal;
    // An earlier run may have left work for both.
    context.runOnContext(
        ignored -> {
          eraseHidden();
          indexer.wake();
        });
  }

  public void write(Batch batch) {
    if (waiting.isEmpty()) {
      timer = context.owner().setTimer(LINGER.toMillis(), id -> hurry());
    }
    waiting.add(batch);
    waitingBytes += batch.bytes();
    if (waitingBytes >= ENOUGH_BYTES) {
      hurry();
    }
  }

  /** Writes what waits as soon as it can. */
  public void hurry() {
    due = !waiting.isEmpty();
    writeWaiting();
  }

  /**
   * Hides the events that are no longer kept, and starts to erase them. It blocks, so call it off
   * the event loop.
   *
   * @param start the oldest offset that Kafka has of a partition
   */
  public void trim(IntToLongFunction start, Instant now) {
    for (SessionId session : askBetweenBatches(() -> writer.reachingBelow(start))) {
      betweenBatches(() -> writer.trim(session, start, now));
    }
    stretches.cleanUp();
    context.runOnContext(ignored -> eraseHidden());
  }

  /** Changes the copy of the history topic, and then erases what is sealed. It blocks. */
  public void updateHistory(Consumer<HistoryWriter> update) {
    betweenBatches(() -> update.accept(writer.history()));
    context.runOnContext(ignored -> eraseHidden());
  }

  /** The query is run a second time if it needs the blob store, so it must change nothing. */
  public <T> Future<T> read(Function<StoreReader, T> query) {
    return Future.fromCompletionStage(
            CompletableFuture.supplyAsync(() -> query.apply(reader), reading), context)
        .recover(
            failure ->
                failure.getCause() instanceof StretchCache.NotAtHand
                    ? sealedReads.run(query)
                    : Future.failedFuture(failure))
        .recover(this::explainIfClosed)
        .onFailure(failure -> noteFailure(failure.getCause()));
  }

  /** Whether a stretch was lately found to be missing or damaged. */
  public boolean lacksHistory() {
    return missing.any();
  }

  /** Waits a little for the search index. Completes with whether that has all that is stored. */
  public Future<Boolean> indexed() {
    return indexer.catchUp();
  }

  /** For a query that may take long, and must not hold up subscribers. */
  public <T> Future<T> report(Requester requester, Function<StoreReader, T> query) {
    return reports
        .run(requester, query)
        .recover(this::explainIfClosed)
        .onFailure(this::noteFailure);
  }

  @Override
  public void close() {
    closed = true;
    reports.close();
    sealedReads.close();
    indexer.close();
    CompletableFuture.runAsync(reader::close, reading)
        .thenRunAsync(writer::close, writing)
        .completeOnTimeout(null, 10, TimeUnit.SECONDS)
        .join();
    reading.shutdownNow();

    writing.shutdownNow();
  }

  private <T> Future<T> explainIfClosed(Throwable failure) {
    return Future.failedFuture(
        closed
            ? ErrorCode.NOT_READY.exception("The gateway is stopping. Try again.", failure)
            : failure);
  }

  /** Damage ends the gateway, whose next start rebuilds the store. */
  private void noteFailure(@Nullable Throwable failure) {
    if (failure != null && ErrorCode.HISTORY_MISSING.matches(failure)) {
      missing.note(String.valueOf(failure.getMessage()));
    }
    if (failure != null && ErrorCode.STORE_DAMAGED.matches(failure)) {
      onFatal.accept(failure);
    }
  }

  /** Blocks. Between two long queries may be the only chance to empty the journal. */
  private void relieveJournal(Path file) {
    if (erasing || Database.journalBytes(file) > 2L * Database.USUAL_JOURNAL_BYTES) {
      betweenBatches(writer::emptyJournal);
    }
  }

  private void writeWaiting() {
    if (busy || !due) {
      return;
    }
    busy = true;
    List<Batch> batches = List.copyOf(waiting);
    waiting.clear();
    waitingBytes = 0;
    due = false;
    context.owner().cancelTimer(timer);
    Supplier<StoreWriter.WorkLeft> transaction =
        () -> {
          StoreWriter.WorkLeft left = writer.write(batches);
          batches.forEach(batch -> batch.changes().forEach(mirror));
          return left;
        };
    onWriter(transaction)
        .onSuccess(
            left -> {
              busy = false;
              if (left.toIndex()) {
                indexer.wake();
              }
              batches.forEach(onStored);
              writeWaiting();
              if (left.toErase()) {
                eraseHidden();
              }
            });
  }

  private void eraseHidden() {
    hasMoreToErase = true;
    if (!erasing) {
      erasing = true;
      eraseNext();
    }
  }

  /** Each step queues anew for the writer's thread, so batches are written between steps. */
  private void eraseNext() {
    hasMoreToErase = false;
    onWriter(writer::eraseSome)
        .onSuccess(
            progress -> {
              switch (progress) {
                case MORE -> eraseNext();
                case BLOCKED -> context.owner().setTimer(ERASE_RETRY.toMillis(), id -> eraseNext());
                case DONE -> {
                  erasing = false;
                  if (hasMoreToErase) {
                    eraseHidden();
                  }
                }
              }
            });
  }

  /** A write that fails ends the gateway. */
  private <T> Future<T> onWriter(Supplier<T> work) {
    return Future.fromCompletionStage(CompletableFuture.supplyAsync(work, writing), context)
        .onFailure(
            failure -> {
              if (!closed) {
                onFatal.accept(failure);
              }
            });
  }

  private void betweenBatches(Runnable work) {
    CompletableFuture.runAsync(work, writing).orTimeout(5, TimeUnit.MINUTES).join();
  }

  private <T> T askBetweenBatches(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, writing).orTimeout(5, TimeUnit.MINUTES).join();
  }

  /** Work that arrives while the gateway closes is dropped: Kafka has it. */
  static ExecutorService thread(String name) {
    return new ThreadPoolExecutor(
        1,
        1,
        0,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        Daemons.named(name),
        new ThreadPoolExecutor.DiscardPolicy());
  }
}
