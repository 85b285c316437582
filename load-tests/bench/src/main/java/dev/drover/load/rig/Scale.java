package dev.drover.load.rig;

import java.time.Duration;

/**
 * How long and how large the works are.
 *
 * @param warmUp long, as a JVM on two busy cores compiles for most of a minute
 * @param run one measured run
 * @param divisor every count of sessions, clients and events is divided by it
 */
public record Scale(Duration warmUp, Duration run, int runs, int divisor, Duration soak) {
  public static final Scale FULL =
      new Scale(Duration.ofSeconds(45), Duration.ofSeconds(3), 5, 1, Duration.ofMinutes(30));

  /** Shows that the harness works. Its figures mean nothing. */
  public static final Scale QUICK =
      new Scale(Duration.ofMillis(100), Duration.ofMillis(100), 1, 100, Duration.ofSeconds(2));

  public Scale dividedBy(int further) {
    return new Scale(warmUp, run, runs, divisor * further, soak);
  }

  public int of(int count) {
    return Math.max(2, count / divisor);
  }
}
