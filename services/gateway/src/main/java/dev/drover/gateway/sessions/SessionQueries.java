package dev.drover.gateway.sessions;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.SessionFilter;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionPage;
import dev.drover.model.api.SessionView;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/** Shows and lists sessions. */
public final class SessionQueries {
  private final SessionLog log;
  private final SessionLookup sessions;
  private final FleetDirectory directory;
  private final Prices prices;

  public SessionQueries(
      SessionLog log, SessionLookup sessions, FleetDirectory directory, Prices prices) {
    this.log = log;
    this.sessions = sessions;
    this.directory = directory;
    this.prices = prices;
  }

  public SessionView view(Session session) {
    return SessionView.of(
        session,
        session.needsWorker()
            ? directory
                .obstacleTo(directory.needsOf(session))
                .orElse(
                    session.settings().batch() == null
                        ? "It is being placed on a worker."
                        : "It waits for a slot. Batches leave a quarter of each worker's slots to other sessions.")
            : null,
        prices);
  }

  Future<SessionView> get(SessionId id) {
    return sessions.get(id).map(this::view);
  }

  /** Lists only the sessions that the caller may read. */
  Future<SessionPage> list(ListQuery query, Call call) {
    SessionFilter filter = query.filter(call.caller());
    int size = query.pageSize();
    Function<StoreReader, List<Session>> read = store -> store.sessions(filter);
    return filter.text() == null
        ? log.query(read).map(found -> page(found, size, false))
        : log.indexed()
            .compose(
                isWhole ->
                    log.report(call.requester(), read).map(found -> page(found, size, !isWhole)));
  }

  private SessionPage page(List<Session> found, int size, boolean partial) {
    return new SessionPage(
        found.stream().limit(size).map(this::view).toList(),
        found.size() > size ? ListQuery.cursorAt(found.get(size - 1)) : null,
        partial);
  }

  /** How many sessions of the agent hold a slot. */
  public int placedSessionsOf(String agent) {
    return (int)
        log.active().values().stream()
            .filter(session -> session.lease() != null && session.workingAgent().equals(agent))
            .count();
  }
}
