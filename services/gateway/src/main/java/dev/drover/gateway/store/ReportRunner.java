package dev.drover.gateway.store;

import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Requester;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Runs the queries that may take long, each on a connection that no subscriber waits for. */
final class ReportRunner implements AutoCloseable {
  private static final int THREADS = 4;

  /** The deadline is less than a client waits for a reply. */
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("searches and reports", THREADS, 1, Duration.ofSeconds(20));

  private static final long MAX_JOURNAL_BYTES = 8L * Database.USUAL_JOURNAL_BYTES;

  private final Path file;
  private final StretchCache.Source stretches;
  private final Runnable relieveJournal;
  private final FairExecutor executor;
  private final Deque<StoreReader> idle = new ConcurrentLinkedDeque<>();
  private final Semaphore running = new Semaphore(THREADS, true);

  /**
   * No one can empty SQLite's journal while a query reads it, so queries that follow each other
   * closely would let it grow without end.
   *
   * @param relieveJournal blocks while the writer empties the journal, if there is a need
   */
  ReportRunner(Context context, Path file, StretchCache.Source stretches, Runnable relieveJournal) {
    this.file = file;
    this.stretches = stretches;
    this.relieveJournal = relieveJournal;
    this.executor = new FairExecutor(context, SHARES);
  }

  <T> Future<T> run(Requester requester, Function<StoreReader, T> query) {
    return executor.run(
        requester,
        () -> {
          // When several users' queries overlap, only waiting for them all frees the journal.
          int permits = Database.journalBytes(file) > MAX_JOURNAL_BYTES ? THREADS : 1;
          running.acquire(permits);
          try {
            relieveJournal.run();
            running.release(permits - 1);
            permits = 1;
            return withReader(query);
          } finally {
            running.release(permits);
          }
        });
  }

  @Override
  public void close() {
    executor.close();
    idle.forEach(StoreReader::close);
  }

  private <T> T withReader(Function<StoreReader, T> query) {
    StoreReader reader = idle.poll();
    if (reader == null) {
      reader = StoreReader.interruptible(file, stretches);
    }
    try {
      return query.apply(reader);
    } finally {
      idle.push(reader);
    }
  }
}
