package dev.drover.gateway.sessions;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.EventRange;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.function.Function;

/** Reads a session's events, and finds where a subscription to them starts. */
public final class EventQueries {
  /** A checked place in a session's log, from which to subscribe. */
  public record Start(Session session, long after, boolean deltas) {
    /** Whether no event will ever follow. */
    public boolean isAtEnd() {
      return session.hasStopped() && after >= session.span().lastSeq();
    }
  }

  private final SessionLog log;
  private final SessionLookup sessions;

  public EventQueries(SessionLog log, SessionLookup sessions) {
    this.log = log;
    this.sessions = sessions;
  }

  Future<EventPage> page(SessionId id, EventQuery query) {
    EventRange range = query.range();
    return reached(id, query.cursor())
        .compose(
            session ->
                log.query(
                    store ->
                        store.events(
                            id,
                            query.after() == null ? range.from(store.oldestCursor(id)) : range)));
  }

  /** Checks the cursor, so that a face can refuse before it has begun to stream. */
  public Future<Start> locate(SessionId id, EventQuery query) {
    if (query.before() != null || query.limit() != null) {
      throw Problem.invalid(
          "A stream takes 'after' or 'tail'; 'before' and 'limit' are for pages.");
    }
    Integer tail = query.tail();
    boolean deltas = query.wantsDeltas();
    Function<StoreReader, Long> cursor =
        store -> {
          if (query.after() != null) {
            store.checkKept(id, query.after());
            return query.after();
          }
          return tail == null ? store.oldestCursor(id) : store.cursorBeforeLast(id, tail, deltas);
        };
    return sessions
        .get(id)
        .compose(known -> tail == null ? log.queryStored(cursor) : log.query(cursor))
        .compose(after -> reached(id, after).map(session -> new Start(session, after, deltas)));
  }

  public static DroverException cursorAhead(long cursor, Session session) {
    return ErrorCode.CURSOR_AHEAD.exception(
        "The cursor %d is past the session's last event, %d. Read again from the start."
            .formatted(cursor, session.span().lastSeq()));
  }

  private Future<Session> reached(SessionId id, long cursor) {
    return sessions
        .get(id, session -> session.span().lastSeq() >= cursor)
        .map(
            session -> {
              if (session.span().lastSeq() < cursor) {
                throw cursorAhead(cursor, session);
              }
              return session;
            });
  }
}
