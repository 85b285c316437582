package dev.drover.gateway.store;

import dev.drover.model.Daemons;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs the queries that need a stretch from the blob store, so that no other query waits for one.
 */
final class SealedReads implements AutoCloseable {
  private static final int THREADS = 4;
  private static final int MAX_WAITING = 10_000;

  /** Less than a client waits for a reply. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Context context;
  private final Supplier<StoreReader> newReader;
  private final Deque<StoreReader> idle = new ConcurrentLinkedDeque<>();
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          Daemons.named("drover-store-sealed"));

  SealedReads(Context context, Supplier<StoreReader> newReader) {
    this.context = context;
    this.newReader = newReader;
  }

  <T> Future<T> run(Function<StoreReader, T> query) {
    CompletableFuture<T> result;
    try {
      // A query that has timed out before its turn is not run.
      result = CompletableFuture.supplyAsync(() -> withReader(query), threads);
    } catch (RejectedExecutionException e) {
      return Future.failedFuture(
          ErrorCode.OVERLOADED.exception("Too many reads wait for the blob store. Try again."));
    }
    return Future.fromCompletionStage(
            result.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS), context)
        .recover(
            failure ->
                Future.failedFuture(
                    failure instanceof TimeoutException
                        ? ErrorCode.BLOB_STORE_ERROR.exception(
                            "These events are in the blob store, which does not answer in time. Try again.")
                        : failure));
  }

  @Override
  public void close() {
    threads.shutdownNow();
    idle.forEach(StoreReader::close);
  }

  private <T> T withReader(Function<StoreReader, T> query) {
    StoreReader reader = Objects.requireNonNullElseGet(idle.poll(), newReader);
    try {
      return query.apply(reader);
    } finally {
      idle.push(reader);
    }
  }
}
