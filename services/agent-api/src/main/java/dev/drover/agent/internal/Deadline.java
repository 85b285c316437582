package dev.drover.agent.internal;

import dev.drover.agent.loop.Loop;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * A timer for giving up on another process. After this process was frozen or starved, a plain timer
 * fires before the pipes are read, and so blames the other for output that is waiting there. A
 * deadline passes only after a last stretch in which this process ran on time.
 */
public final class Deadline implements Loop.Timer {
  private static final Duration LAST_STRETCH = Duration.ofSeconds(1);
  private static final Duration LATE = Duration.ofMillis(250);

  /** On a machine that is always late, a deadline must still pass. */
  private static final int MAX_EXTENSIONS = 5;

  private final Loop loop;
  private final Runnable task;
  private Loop.Timer timer = Loop.Timer.NONE;
  private int extensions;

  private Deadline(Loop loop, Runnable task) {
    this.loop = loop;
    this.task = task;
  }

  /** As {@link Loop#after}. Call it, and cancel the result, on that loop. */
  public static Loop.Timer after(Loop loop, Duration delay, Runnable task) {
    Deadline deadline = new Deadline(loop, task);
    Duration last = Collections.min(List.of(LAST_STRETCH, delay.dividedBy(2)));
    deadline.waitFor(delay.minus(last), () -> deadline.waitFor(last, task));
    return deadline;
  }

  @Override
  public void cancel() {
    timer.cancel();
  }

  private void waitFor(Duration delay, Runnable next) {
    long began = System.nanoTime();
    timer =
        loop.after(
            delay,
            () -> {
              Duration overdue = Duration.ofNanos(System.nanoTime() - began).minus(delay);
              if (overdue.compareTo(LATE) > 0 && extensions++ < MAX_EXTENSIONS) {
                waitFor(LAST_STRETCH, task);
              } else {
                next.run();
              }
            });
  }
}
