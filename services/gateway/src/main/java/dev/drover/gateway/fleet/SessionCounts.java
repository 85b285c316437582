package dev.drover.gateway.fleet;

import dev.drover.model.api.SessionState;
import dev.drover.model.session.Session;
import java.util.Collection;

/**
 * How many sessions are in each state.
 *
 * @param running sessions that are working, or wait for an answer
 * @param idle sessions that hold a worker's slot, with nothing to do
 * @param pending sessions that wait for a worker or for a provider's limit
 */
public record SessionCounts(int running, int idle, int pending) {
  public static SessionCounts of(Collection<Session> sessions) {
    int running = 0;
    int idle = 0;
    int pending = 0;
    for (Session session : sessions) {
      SessionState state = SessionState.of(session);
      if (session.lease() == null) {
        pending += state == SessionState.PENDING ? 1 : 0;
      } else if (state == SessionState.RUNNING || state == SessionState.WAITING) {
        running++;
      } else {
        idle++;
      }
    }
    return new SessionCounts(running, idle, pending);
  }
}
