package dev.drover.model.api;

import dev.drover.model.session.Session;
import java.util.Locale;

/** What the session is doing. */
public enum SessionState {
  /** It has work, and waits for a worker or for a provider's limit to reset. */
  PENDING,
  IDLE,
  RUNNING,
  /** Its agent waits for an answer. */
  WAITING,
  PARKED,
  STOPPED;

  public static SessionState of(Session session) {
    if (session.hasStopped()) {
      return STOPPED;
    }
    if (!session.interactions().isEmpty()) {
      return WAITING;
    }
    if (session.turn() != null) {
      return RUNNING;
    }
    if (session.phase() == Session.Phase.PARKED) {
      return PARKED;
    }
    if (session.needsWorker() || session.isHeldByLimit()) {
      return PENDING;
    }
    return session.queue().isEmpty() && !session.awaitsNextAttempt() ? IDLE : RUNNING;
  }

  /** The name in JSON and in queries. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
