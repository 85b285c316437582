package dev.drover.load.rig;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Bounded waits. */
public final class Waits {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration LEAST_PAUSE = Duration.ofMillis(5);

  private Waits() {}

  public static void until(String what, BooleanSupplier condition) {
    forValue(what, () -> Optional.of(condition.getAsBoolean()).filter(holds -> holds));
  }

  /** Lets time pass, where that is the thing measured. */
  public static void idle(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    while (System.nanoTime() < end) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  /** Pauses for a hundredth of the time so far, so that a long wait is cheap and still exact. */
  static <T> T forValue(String what, Supplier<Optional<T>> probe) {
    long began = System.nanoTime();
    for (long waited = 0; waited < PATIENCE.toNanos(); waited = System.nanoTime() - began) {
      Optional<T> found = probe.get();
      if (found.isPresent()) {
        return found.get();
      }
      idle(LEAST_PAUSE.plusNanos(waited / 100));
    }
    throw new IllegalStateException("Gave up waiting for " + what + ".");
  }
}
