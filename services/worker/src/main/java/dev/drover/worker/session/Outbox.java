package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.event.Event;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One session's events on their way to the log. Used on that session's loop.
 *
 * <p>The events of one task of the loop, such as one read of a pipe, go as one batch when the task
 * ends. There are two exceptions. Deltas and output wait, and merge, while an earlier batch is in
 * flight. And a flood waits a moment for more, since a request costs Kafka far more than its bytes.
 *
 * <p>The budget counts bytes until a gateway has <em>read</em> them, not merely until Kafka has
 * them: otherwise a flood would outrun the gateways and delay every other session.
 */
final class Outbox {
  static final int BUDGET_BYTES = 4 << 20;

  /** Half a pipe. An agent that streams a model's answer never writes so much at once. */
  static final int FLOOD_BYTES = 32 * 1024;

  /** A batch of this size goes at once. */
  static final int BATCH_BYTES = 768 * 1024;

  private static final Duration FLOOD_LINGER = Duration.ofMillis(10);

  /** A batch lingers again while the flood goes on, which fills it on a slow machine too. */
  static final int MAX_LINGERS = 5;

  /** Gathers events, and sends them. */
  interface Log {
    /** Adds the event to the next batch, and returns its size in the log. */
    int add(Event event);

    /** Sends the batch, and completes with its last event's place in the log. */
    CompletableFuture<Long> send();
  }

  private record Unread(long seq, long bytes) {}

  private final Log log;
  private final Loop loop;
  private final Consumer<Boolean> onThrottle;
  private final List<Event> merging = new ArrayList<>();
  private final Deque<Unread> unread = new ArrayDeque<>();
  private CompletableFuture<?> lastSend = CompletableFuture.completedFuture(null);
  private Loop.@Nullable Timer linger;
  private boolean reviewDue;
  private int inFlight;
  private long mergingBytes;
  private long batchBytes;
  private long sentBytes;
  private long readUpTo;
  private boolean throttled;

  Outbox(Log log, Loop loop, Consumer<Boolean> onThrottle) {
    this.log = log;
    this.loop = loop;
    this.onThrottle = onThrottle;
  }

  void add(Event event) {
    int weight = DeltaMerger.weightOf(event.data());
    if (weight == 0) {
      endMerging();
      batchBytes += log.add(event);
    } else {
      merging.add(event);
      mergingBytes += weight;
      if (mergingBytes >= DeltaMerger.MAX_WEIGHT) {
        endMerging();
      }
    }
    if (batchBytes >= BATCH_BYTES) {
      flush();
    } else if (!reviewDue && linger == null) {
      reviewDue = true;
      loop.execute(
          () -> {
            reviewDue = false;
            review();
          });
    }
    settle();
  }

  /** Sends all that waits, and completes when it is stored. */
  CompletableFuture<?> flush() {
    if (linger != null) {
      linger.cancel();
      linger = null;
    }
    endMerging();
    if (batchBytes > 0) {
      long bytes = batchBytes;
      batchBytes = 0;
      sentBytes += bytes;
      inFlight++;
      // Completions come in order on the producer's thread, so they reach the loop in order.
      lastSend = log.send().thenAcceptAsync(seq -> stored(seq, bytes), loop);
    }
    settle();
    return lastSend;
  }

  void wasReadUpTo(long seq) {
    readUpTo = Math.max(readUpTo, seq);
    settle();
  }

  /** Decides whether what waits should go now. */
  private void review() {
    if (linger != null) {
      return;
    }
    if (batchBytes + mergingBytes >= FLOOD_BYTES) {
      linger(1);
    } else if (batchBytes > 0 || inFlight == 0) {
      flush();
    }
  }

  private void linger(int round) {
    long before = batchBytes + mergingBytes;
    linger =
        loop.after(
            FLOOD_LINGER,
            () -> {
              if (round < MAX_LINGERS && batchBytes + mergingBytes - before >= FLOOD_BYTES) {
                linger(round + 1);
              } else {
                flush();
              }
            });
  }

  private void endMerging() {
    if (!merging.isEmpty()) {
      for (Event event : DeltaMerger.merge(merging)) {
        batchBytes += log.add(event);
      }
      merging.clear();
      mergingBytes = 0;
    }
  }

  private void stored(long seq, long bytes) {
    unread.add(new Unread(seq, bytes));
    inFlight--;
    review();
    settle();
  }

  private void settle() {
    while (!unread.isEmpty() && unread.element().seq() <= readUpTo) {
      sentBytes -= unread.remove().bytes();
    }
    boolean overBudget = sentBytes + batchBytes + mergingBytes > BUDGET_BYTES;
    if (overBudget != throttled) {
      throttled = overBudget;
      onThrottle.accept(overBudget);
    }
  }
}
