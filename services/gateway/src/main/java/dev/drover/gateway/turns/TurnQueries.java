package dev.drover.gateway.turns;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.EventQueries;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.SessionId;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.session.Session;
import io.vertx.core.Future;

/** Checks a request for turns, and has its page read. */
public final class TurnQueries {
  private final SessionLog log;
  private final SessionLookup sessions;

  public TurnQueries(SessionLog log, SessionLookup sessions) {
    this.log = log;
    this.sessions = sessions;
  }

  Future<TurnPage> page(SessionId id, TurnQuery query, Requester requester) {
    if (query.before() != null && query.after() != null) {
      throw Problem.invalid("Give 'before' or 'after', not both.");
    }
    if (query.after() != null && query.after() < 0) {
      throw Problem.invalid("'after' cannot be negative.");
    }
    Window.Size size =
        new Window.Size(
            Fields.within("limit", requireNonNullElse(query.limit(), 20), 1, 1000),
            Fields.within("maxEvents", requireNonNullElse(query.maxEvents(), 10_000), 1, 10_000),
            requireNonNullElse(query.items(), true));
    return sessions
        .latest(id)
        .compose(session -> log.report(requester, store -> read(store, session, query, size)));
  }

  private static TurnPage read(
      StoreReader store, Session session, TurnQuery query, Window.Size size) {
    TurnPager pager = new TurnPager(store.scansOf(session.id()), session, size);
    Long after = query.after();
    if (after == null) {
      return query.before() == null ? pager.latest() : pager.before(query.before());
    }
    if (after > session.span().lastSeq()) {
      throw EventQueries.cursorAhead(after, session);
    }
    TurnPage page = pager.after(after);
    // Afterwards, as a trim may run meanwhile.
    store.checkKept(session.id(), after == 0 ? Long.MAX_VALUE : after);
    return page;
  }
}
