package dev.drover.gateway.store;

import dev.drover.model.SessionId;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Builds the search index behind the store, in rounds on a thread of its own. Nothing but a search
 * waits for it. Use it on the event loop.
 */
final class Indexer implements AutoCloseable {
  /** A round for each write of the store would make many small segments in the index. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private static final Duration RETRY = Duration.ofSeconds(10);

  /** How long a search waits for the index before it makes do with what is there. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Context context;
  private final StoreReader reader;
  private final IndexRound round;
  private final ExecutorService thread = Store.thread("drover-index");
  private final BooleanSupplier isCatchingUp;
  private final Consumer<Throwable> onFatal;

  /** Sessions that could not be read. The index's thread has this while a round runs. */
  private final Set<SessionId> postponed = new HashSet<>();

  private long postponedAt;

  /** The searches that wait, each with the number of rounds that had begun before it. */
  private final Map<Promise<Boolean>, Long> waiting = new LinkedHashMap<>();

  private long rounds;
  private boolean isDue;
  private boolean isRunning;
  private boolean isComplete;
  private long timer = -1;
  private volatile boolean closed;

  /** {@code writer} blocks. */
  Indexer(
      Context context,
      StoreReader reader,
      Consumer<List<Passages>> writer,
      BiConsumer<SessionId, RuntimeException> onFailure,
      BooleanSupplier isCatchingUp,
      Consumer<Throwable> onFatal) {
    this.context = context;
    this.reader = reader;
    this.round = new IndexRound(reader, writer, onFailure);
    this.isCatchingUp = isCatchingUp;
    this.onFatal = onFatal;
  }

  /** The store may have new text. */
  void wake() {
    isDue = true;
    isComplete = false;
    startIn(LINGER);
  }

  /** Completes with whether the index has all that the store has now. It never fails. */
  Future<Boolean> catchUp() {
    if (isComplete) {
      return Future.succeededFuture(true);
    }
    Promise<Boolean> outcome = Promise.promise();
    waiting.put(outcome, rounds);
    start();
    return outcome
        .future()
        .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .otherwise(false)
        .andThen(done -> waiting.remove(outcome));
  }

  @Override
  public void close() {
    closed = true;
    thread.execute(reader::close);
    thread.shutdown();
  }

  private void startIn(Duration delay) {
    if (!isRunning && timer < 0) {
      timer = context.owner().setTimer(Math.max(1, delay.toMillis()), id -> startOrGiveWay());
    }
  }

  /** Only a search is worth delaying a backlog for. */
  private void startOrGiveWay() {
    if (isCatchingUp.getAsBoolean()) {
      timer = -1;
      startIn(LINGER);
    } else {
      start();
    }
  }

  private void start() {
    if (isRunning) {
      return;
    }
    context.owner().cancelTimer(timer);
    timer = -1;
    if (System.nanoTime() - postponedAt > RETRY.toNanos()) {
      postponed.clear();
      postponedAt = System.nanoTime();
    }
    rounds++;
    isDue = false;
    isRunning = true;
    long started = System.nanoTime();
    Future.fromCompletionStage(
            CompletableFuture.supplyAsync(() -> round.run(postponed, Instant.now()), thread),
            context)
        .onSuccess(outcome -> goOn(outcome, Duration.ofNanos(System.nanoTime() - started)))
        .onFailure(
            failure -> {
              if (!closed) {
                onFatal.accept(failure);
              }
            });
  }

  /** With no search waiting, a backlog takes at most half of a core. */
  private void goOn(IndexRound.Outcome outcome, Duration took) {
    isRunning = false;
    isComplete = outcome == IndexRound.Outcome.DONE && !isDue;
    if (outcome != IndexRound.Outcome.MORE) {
      List<Promise<Boolean>> served =
          waiting.keySet().stream()
              .filter(search -> waiting.getOrDefault(search, rounds) < rounds)
              .toList();
      served.forEach(waiting::remove);
      served.forEach(search -> search.complete(outcome == IndexRound.Outcome.DONE));
    }
    if (!waiting.isEmpty()) {
      start();
    } else if (outcome == IndexRound.Outcome.MORE) {
      startIn(took);
    } else if (!isComplete) {
      startIn(isDue ? LINGER : RETRY);
    }
  }
}
