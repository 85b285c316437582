package dev.drover.gateway.fleet;

import dev.drover.model.api.SessionState;
import dev.drover.model.session.Session;
import java.util.Collection;

/**
 * Sessions by what they do, as their own views show it.
 *
 * @param running those that are at work, or wait for an answer
 * @param idle those that hold a worker's slot, with nothing to do
 * @param pending those that wait for a worker or for a limit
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
