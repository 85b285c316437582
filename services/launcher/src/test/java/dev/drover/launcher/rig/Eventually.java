package dev.drover.launcher.rig;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** Waits on conditions, for as long as a busy machine may need. */
public final class Eventually {
  private Eventually() {}

  public static ConditionFactory patiently() {
    return await()
        .atMost(Program.PATIENCE)
        .pollDelay(Duration.ZERO)
        // Most answers come within a few milliseconds.
        .pollInterval((polls, previous) -> Duration.ofMillis(Math.min(25, 3L * polls)))
        .pollInSameThread();
  }

  /** {@code state} describes how things stand, if the wait fails. */
  public static void holds(Supplier<String> state, Callable<Boolean> condition) {
    try {
      patiently().until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Gave up waiting on " + state.get(), e);
    }
  }
}
