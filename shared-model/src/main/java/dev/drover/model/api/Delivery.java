package dev.drover.model.api;

import dev.drover.model.SessionId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One event on its way to one webhook.
 *
 * @param id the {@code webhook-id} of every attempt
 * @param time of the event
 * @param outcome of the last attempt, such as {@code HTTP 503}
 * @param nextAt when a pending one is tried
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
    @Nullable Instant nextAt) {
  /** A failed one is no longer tried. */
  public enum State {
    PENDING,
    DELIVERED,
    FAILED
  }
}
