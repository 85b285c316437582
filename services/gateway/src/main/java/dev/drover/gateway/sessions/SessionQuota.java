package dev.drover.gateway.sessions;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.log.SessionLog;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Limits how many sessions a user has open. Gateways count on their own, so each may let a few more
 * through at the same moment.
 */
public final class SessionQuota {
  /** Each has the whole limit, so a user's batches never use up that user's own sessions. */
  enum Pool {
    OWN,
    BATCHES
  }

  private record Account(String user, Pool pool) {}

  private final SessionLog log;
  private final int most;

  /** Those that the store may not have yet. */
  private final Map<Account, Integer> underWay = new HashMap<>();

  public SessionQuota(SessionLog log, int most) {
    this.log = log;
    this.most = most;
  }

  <T> Future<T> within(Caller caller, Pool pool, Supplier<Future<T>> creation) {
    if (caller.isAdmin()) {
      return creation.get();
    }
    String user = caller.name();
    Account account = new Account(user, pool);
    int mine = underWay.merge(account, 1, Integer::sum);
    return log.query(store -> store.openSessionsOf(user))
        .map(all -> pool == Pool.OWN ? all - batchTasksOf(user) : batchTasksOf(user))
        .compose(
            open -> {
              if (open + mine > most) {
                throw ErrorCode.TOO_MANY_SESSIONS.exception(
                    "A user may have %d sessions that have not stopped. Stop one, or have limits.sessionsPerUser raised."
                        .formatted(most));
              }
              return creation.get();
            })
        .andThen(
            done ->
                underWay.computeIfPresent(account, (name, count) -> count == 1 ? null : count - 1));
  }

  /** A task is active until it has stopped. */
  private long batchTasksOf(String user) {
    return log.active().values().stream()
        .filter(session -> session.settings().batch() != null && session.by().equals(user))
        .count();
  }
}
