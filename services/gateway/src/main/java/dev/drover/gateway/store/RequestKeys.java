package dev.drover.gateway.store;

import com.google.common.collect.Lists;
import dev.drover.model.event.Request;
import dev.drover.model.session.Requests;
import dev.drover.model.session.Session;
import java.time.Instant;
import java.util.List;

/**
 * The sessions' idempotency keys, a row for each. In a session's own row, a day's keys would be
 * written again with every change.
 */
final class RequestKeys {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE requests (session TEXT, seq INTEGER, id TEXT, fingerprint TEXT, time INTEGER, PRIMARY KEY (session, seq)) WITHOUT ROWID");

  private RequestKeys() {}

  /** The session, which was stored without its keys, with them. */
  static Session addTo(Session session, Database database) {
    return session.withRequests(
        database.list(
            row ->
                new Requests.Seen(
                    new Request(row.getString(1), row.getString(2)),
                    row.getLong(3),
                    Instant.ofEpochMilli(row.getLong(4))),
            "SELECT id, fingerprint, seq, time FROM requests WHERE session = ? ORDER BY seq",
            session.id().value()));
  }

  /** Adds the keys that the change has brought, and drops those that it has expired. */
  static void update(Database database, Change change) {
    Session before = change.before();
    Session after = change.after();
    if (before != null && before.requests().equals(after.requests())) {
      return;
    }
    String session = after.id().value();
    List<Requests.Seen> kept = after.requests().oldestFirst();
    database.execute(
        "DELETE FROM requests WHERE session = ? AND seq < ?",
        session,
        kept.isEmpty() ? Long.MAX_VALUE : kept.get(0).seq());
    for (Requests.Seen seen : Lists.reverse(kept)) {
      if (before != null && seen.seq() <= before.span().lastSeq()) {
        return;
      }
      database.execute(
          "REPLACE INTO requests VALUES (?, ?, ?, ?, ?)",
          session,
          seen.seq(),
          seen.request().id(),
          seen.request().fingerprint(),
          seen.time().toEpochMilli());
    }
  }
}
