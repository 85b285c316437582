package dev.drover.model.api;

import dev.drover.model.SessionId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One event on its way to one webhook.
 *
 * @param id the {@code webhook-id} of every attempt
 * @param session for {@code automation.paused}, the task of the run that failed last, which does
 *     not exist if that run could not start one
 * @param time the time of the event
 * @param outcome the outcome of the last attempt, such as {@code HTTP 503}
 * @param nextAt when a pending delivery is next tried
 * @param automation the automation that was paused
 * @param run that automation's last failed run
 */
public record Delivery(
    String id,
    String type,
    SessionId session,
    long seq,
    Instant time,
    State state,
    int attempts,
    @Nullable Instant attemptedAt,
    @Nullable String outcome,
    @Nullable Instant nextAt,
    @Nullable String automation,
    @Nullable String run) {
  /** Of a session's event. */
  public Delivery(
      String id,
      String type,
      SessionId session,
      long seq,
      Instant time,
      State state,
      int attempts,
      @Nullable Instant attemptedAt,
      @Nullable String outcome,
      @Nullable Instant nextAt) {
    this(id, type, session, seq, time, state, attempts, attemptedAt, outcome, nextAt, null, null);
  }

  /** A {@code failed} delivery is not tried again. */
  public enum State {
    PENDING,
    DELIVERED,
    FAILED
  }
}
