package dev.drover.platform;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work that a timer repeats. A scheduled executor says nothing of a task that throws, and never
 * runs it again.
 */
public final class RepeatingTasks {
  private static final Logger LOG = LoggerFactory.getLogger(RepeatingTasks.class);

  private RepeatingTasks() {}

  /** A round that fails is logged, and the next runs as usual. */
  public static void schedule(
      ScheduledExecutorService timer, Duration first, Duration every, Runnable round) {
    scheduleCancellable(timer, first, every, round);
  }

  /** The same, until the result is cancelled. */
  public static Future<?> scheduleCancellable(
      ScheduledExecutorService timer, Duration first, Duration every, Runnable round) {
    return timer.scheduleWithFixedDelay(
        () -> runLogged(round), first.toMillis(), every.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** One round, ahead of its time. */
  public static void runNow(ScheduledExecutorService timer, Runnable round) {
    timer.execute(() -> runLogged(round));
  }

  private static void runLogged(Runnable round) {
    try {
      round.run();
    } catch (RuntimeException | Error e) {
      LOG.error("A round of {} failed", Thread.currentThread().getName(), e);
    }
  }
}
