package dev.drover.platform.pace;

import dev.drover.platform.RepeatingTasks;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Work that is repeated on a scheduled executor. */
final class ExecutorRepetition implements Repetition {
  private final ScheduledExecutorService timer;
  private final Duration interval;
  private final Runnable round;
  private @Nullable Future<?> repeating;

  ExecutorRepetition(ScheduledExecutorService timer, Duration interval, Runnable round) {
    this.timer = timer;
    this.interval = interval;
    this.round = round;
  }

  @Override
  public void start() {
    repeating = RepeatingTasks.scheduleCancellable(timer, interval, interval, round);
  }

  @Override
  public void stop() {
    if (repeating != null) {
      repeating.cancel(false);
    }
  }

  @Override
  public void runOnce() {
    RepeatingTasks.runNow(timer, round);
  }
}
