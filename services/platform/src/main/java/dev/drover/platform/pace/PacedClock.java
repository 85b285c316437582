package dev.drover.platform.pace;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Milliseconds that pass as those of another clock do, except while it is stopped. Thread-safe. */
final class PacedClock implements LongSupplier {
  private final LongSupplier source;
  private boolean stopped;
  private long reading;
  private long behind;

  PacedClock(LongSupplier source) {
    this.source = source;
  }

  @Override
  public synchronized long getAsLong() {
    return stopped ? reading : source.getAsLong() - behind;
  }

  synchronized void stop() {
    reading = getAsLong();
    stopped = true;
  }

  /** Moves a stopped clock on. */
  synchronized void advance(Duration time) {
    reading += time.toMillis();
  }

  /** Lets a stopped clock go on from its reading. */
  synchronized void resume() {
    behind = source.getAsLong() - reading;
    stopped = false;
  }
}
