package dev.drover.platform.members;

import dev.drover.model.Daemons;
import dev.drover.platform.RepeatingTasks;
import dev.drover.platform.pace.Pace;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** When a process sends its heartbeats, and with which status. Thread-safe. */
final class HeartbeatSchedule implements AutoCloseable {
  private final Pace pace;
  private final Function<Heartbeat.Status, CompletableFuture<?>> sender;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-heartbeat"));
  private final AtomicBoolean beatDue = new AtomicBoolean();
  private volatile Heartbeat.Status status = Heartbeat.Status.LIVE;

  /** Owned by the timer's thread. */
  private CompletableFuture<?> lastBeat = CompletableFuture.completedFuture(null);

  /** {@code sender} makes a heartbeat and sends it. Its future completes once that is settled. */
  HeartbeatSchedule(Pace pace, Function<Heartbeat.Status, CompletableFuture<?>> sender) {
    this.pace = pace;
    this.sender = sender;
  }

  void start(Duration interval) {
    pace.repeat(timer, interval, this::beat);
  }

  /** Also runs this, on the thread of the beats, until it is closed. */
  void every(Duration interval, Runnable check) {
    pace.repeat(timer, interval, check);
  }

  boolean isLive() {
    return status == Heartbeat.Status.LIVE;
  }

  /** Calls that come before the beat is made share it. */
  void beatNow() {
    // Early beats count as the others' silence, which the others must not take a round to break.
    pace.wake();
    try {
      if (beatDue.compareAndSet(false, true)) {
        RepeatingTasks.runNow(timer, this::beatEarly);
      }
    } catch (RejectedExecutionException closed) {
      beatDue.set(false);
    }
  }

  void announceLeaving() {
    status = Heartbeat.Status.LEAVING;
    send();
  }

  void announceStaying() {
    status = Heartbeat.Status.LIVE;
    send();
  }

  @Override
  public void close() {
    status = Heartbeat.Status.GONE;
    timer.shutdownNow();
    send();
  }

  /** One at a time: beats that piled up during an outage would count as the others' silence. */
  private void beat() {
    if (lastBeat.isDone()) {
      lastBeat = send();
    }
  }

  private void beatEarly() {
    beatDue.set(false);
    send();
  }

  /**
   * Synchronized, as a worker's report takes a while to make. A beat that was begun before the
   * goodbye would otherwise follow it, and the others would take the process for live again.
   */
  private synchronized CompletableFuture<?> send() {
    return sender.apply(status);
  }
}
