package dev.drover.gateway.service;

import dev.drover.gateway.replica.Replica;
import dev.drover.model.DroverException;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Limits how many sessions a user has open. Gateways count on their own, so each may let a few more
 * through at the same moment.
 */
final class Quota {
  private final Replica replica;
  private final int most;

  /** Those that the store may not have yet. */
  private final Map<String, Integer> underWay = new HashMap<>();

  Quota(Replica replica, int most) {
    this.replica = replica;
    this.most = most;
  }

  <T> Future<T> within(Caller caller, Supplier<Future<T>> creation) {
    if (caller.isAdmin()) {
      return creation.get();
    }
    String user = caller.name();
    int mine = underWay.merge(user, 1, Integer::sum);
    return replica
        .query(store -> store.openSessionsOf(user))
        .compose(
            open -> {
              if (open + mine > most) {
                throw new DroverException(
                    "too_many_sessions",
                    "A user may have %d sessions that have not stopped. Stop one, or have limits.sessionsPerUser raised."
                        .formatted(most));
              }
              return creation.get();
            })
        .andThen(
            done ->
                underWay.computeIfPresent(user, (name, count) -> count == 1 ? null : count - 1));
  }
}
