package dev.drover.gateway.webhook;

import dev.drover.model.api.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one attempt went, and what that means for its delivery.
 *
 * @param outcome for people. It holds nothing of the URL or of the answer's body.
 * @param retryAfter the least wait that the endpoint asked for
 */
record DeliveryAttempt(Result result, String outcome, Duration retryAfter) {
  /** With the waits below, about three days. */
  static final int MAX_ATTEMPTS = 80;

  private static final Duration FIRST_WAIT = Duration.ofSeconds(2);
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  enum Result {
    TAKEN,
    NOT_TAKEN,
    /** The endpoint wants no more. */
    GONE,
    /** There is nothing left to send. */
    VOID
  }

  static DeliveryAttempt answered(int status, String retryAfter) {
    Result result =
        status / 100 == 2 ? Result.TAKEN : status == 410 ? Result.GONE : Result.NOT_TAKEN;
    long seconds = retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0;
    return new DeliveryAttempt(result, "HTTP " + status, Duration.ofSeconds(seconds));
  }

  static DeliveryAttempt unanswered(Result result, String why) {
    return new DeliveryAttempt(result, why, Duration.ZERO);
  }

  /** {@code jitter} is from 0 to 1, and adds up to a tenth to the wait. */
  Delivery applyTo(Delivery old, Instant now, double jitter) {
    int attempts = old.attempts() + 1;
    if (result == Result.TAKEN) {
      return next(old, Delivery.State.DELIVERED, now, null);
    }
    if (result == Result.VOID || attempts >= MAX_ATTEMPTS) {
      return next(old, Delivery.State.FAILED, now, null);
    }
    Duration doubled = FIRST_WAIT.multipliedBy(1L << Math.min(attempts - 1, 20));
    Duration wait =
        Collections.min(List.of(LONGEST_WAIT, Collections.max(List.of(doubled, retryAfter))));
    return next(
        old,
        Delivery.State.PENDING,
        now,
        now.plusMillis((long) (wait.toMillis() * (1 + jitter / 10))));
  }

  /** Due at once, with all its attempts ahead of it. */
  static Delivery afresh(Delivery old, Instant now) {
    return new Delivery(
        old.id(),
        old.type(),
        old.session(),
        old.seq(),
        old.time(),
        Delivery.State.PENDING,
        0,
        old.attemptedAt(),
        old.outcome(),
        now,
        old.automation(),
        old.run());
  }

  private Delivery next(Delivery old, Delivery.State state, Instant now, @Nullable Instant nextAt) {
    return new Delivery(
        old.id(),
        old.type(),
        old.session(),
        old.seq(),
        old.time(),
        state,
        old.attempts() + 1,
        now,
        outcome,
        nextAt,
        old.automation(),
        old.run());
  }
}
