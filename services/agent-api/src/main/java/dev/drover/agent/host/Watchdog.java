package dev.drover.agent.host;

import dev.drover.agent.internal.Deadline;
import dev.drover.agent.loop.Loop;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Barks once if an agent is silent for too long while nothing excuses it. Used on the agent's loop.
 */
final class Watchdog implements Loop.Timer {
  private final Loop loop;
  private final Duration limit;
  private final BooleanSupplier excused;
  private final Runnable bark;
  private long heardAt = System.nanoTime();
  private Loop.Timer timer;

  Watchdog(Loop loop, Duration limit, BooleanSupplier excused, Runnable bark) {
    this.loop = loop;
    this.limit = limit;
    this.excused = excused;
    this.bark = bark;
    this.timer = Deadline.after(loop, limit, this::look);
  }

  /** Cheap enough for every chunk: the timer is only moved when it fires. */
  void hear() {
    heardAt = System.nanoTime();
  }

  @Override
  public void cancel() {
    timer.cancel();
  }

  private void look() {
    if (excused.getAsBoolean()) {
      hear();
    }
    Duration left = limit.minusNanos(System.nanoTime() - heardAt);
    if (left.toMillis() > 0) {
      timer = Deadline.after(loop, left, this::look);
    } else {
      bark.run();
    }
  }
}
