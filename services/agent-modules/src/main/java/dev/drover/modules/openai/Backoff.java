package dev.drover.modules.openai;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** When to send a failed request again. Pure. */
final class Backoff {
  /**
   * Long enough for a limit by the minute. A longer wait would hold a worker's slot, so the turn
   * fails with the time of the reset, and the session's recovery may wait for that.
   */
  static final Duration LONGEST = Duration.ofMinutes(1);

  private static final Duration FIRST = Duration.ofMillis(500);

  private Backoff() {}

  /** Until the time that the server has named; without one, twice as long each time. */
  static Duration before(int retry, @Nullable Instant retryAt, Instant now) {
    if (retryAt == null) {
      return FIRST.multipliedBy(1L << Math.min(retry - 1, 6));
    }
    return retryAt.isAfter(now) ? Duration.between(now, retryAt) : Duration.ZERO;
  }
}
