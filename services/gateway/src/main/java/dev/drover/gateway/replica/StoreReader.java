package dev.drover.gateway.replica;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionState;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Queries the store, for one thread at a time. */
public final class StoreReader implements AutoCloseable {
  private static final String SESSIONS =
      "SELECT folded, last, updated_at FROM sessions JOIN spans USING (id)";

  private final Database database;

  StoreReader(Path file) {
    database = new Database(file);
  }

  Optional<Session> session(SessionId id) {
    return database.list(StoreReader::sessionOf, SESSIONS + " WHERE id = ?", id.value()).stream()
        .findAny();
  }

  List<Session> activeSessions() {
    return database.list(StoreReader::sessionOf, SESSIONS + " WHERE active");
  }

  public List<Session> sessions(SessionFilter filter) {
    Where where =
        new Where()
            .and("state IS NOT NULL")
            .and("state = ?", Objects.toString(filter.state(), null))
            .and("agent = ?", filter.agent())
            .labelled(filter.labels())
            .visibleTo(filter.reader());
    if (filter.text() != null) {
      where.and(
          "(instr(lower(id || ' ' || coalesce(title, '')), lower(?)) OR id IN (SELECT session FROM words CROSS JOIN passages ON passages.id = words.rowid WHERE words MATCH ?))",
          filter.text(),
          TextIndex.queryOf(filter.text()).orElse("\"\""));
    }
    if (filter.below() != null) {
      where.and("(created_at, id) < (?, ?)", filter.below().createdAtMillis(), filter.below().id());
    }
    return database.list(
        StoreReader::sessionOf,
        SESSIONS + where.sql() + "ORDER BY created_at DESC, id DESC LIMIT ?",
        where.arguments(filter.limit()));
  }

  /** How many of the user's own sessions have not stopped. */
  public int openSessionsOf(String user) {
    return database
        .list(
            row -> row.getInt(1),
            "SELECT count(*) FROM sessions WHERE creator = ?1 AND (state < ?2 OR state > ?2)",
            user,
            SessionState.STOPPED.toString())
        .get(0);
  }

  /** A state that no session is in is absent. */
  public Map<String, Long> sessionsByState() {
    return database
        .list(
            row -> Map.entry(row.getString(1), row.getLong(2)),
            "SELECT state, count(*) FROM sessions WHERE state IS NOT NULL GROUP BY state")
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public Reports reports() {
    return new Reports(database);
  }

  /** Throws a {@link DroverException} if events after the range's start have been trimmed. */
  public EventPage events(SessionId session, EventRange range) {
    PageBuilder page = new PageBuilder(range);
    database.visit(
        page::add,
        "SELECT seq, type, json FROM events WHERE session = ? AND seq > ? AND seq < ?"
            + " AND (? OR type NOT LIKE '%.delta') ORDER BY seq "
            + (range.fromEnd() ? "DESC" : "ASC"),
        session.value(),
        range.after(),
        range.before(),
        range.deltas());
    // Afterwards, as a trim may run between the two queries.
    checkKept(session, range.after());
    if (range.fromEnd()) {
      Collections.reverse(page.events);
    }
    return new EventPage(page.events, page.more);
  }

  /** The least cursor that still has all its events: 0, unless the log has been trimmed. */
  public long oldestCursor(SessionId session) {
    return database
        .list(row -> row.getLong(1), "SELECT trimmed FROM spans WHERE id = ?", session.value())
        .stream()
        .findAny()
        .orElse(0L);
  }

  public void checkKept(SessionId session, long cursor) {
    long oldest = oldestCursor(session);
    if (cursor < oldest) {
      throw new DroverException(
          "cursor_expired",
          "The events up to %d are no longer kept. Read on from that cursor, or give none."
              .formatted(oldest));
    }
  }

  /** Whether the log accepted the checkpoint, as far as the events that are kept show. */
  public boolean hasCheckpoint(SessionId session, CheckpointId id) {
    return !database
        .list(
            row -> 1,
            "SELECT 1 FROM events WHERE session = ? AND type = 'checkpoint.saved' AND json ->> '$.data.id' = ? LIMIT 1",
            session.value(),
            id.toString())
        .isEmpty();
  }

  /** That of the earliest turn whose events are kept. */
  public Optional<CheckpointId> oldestCheckpoint(SessionId session) {
    return database
        .list(
            row -> CheckpointId.parse(row.getString(1)),
            "SELECT json ->> '$.data.id' FROM events WHERE session = ? AND type = 'checkpoint.saved' ORDER BY seq LIMIT 1",
            session.value())
        .stream()
        .findAny();
  }

  /** Those that are not deleted, and have had no event since then. */
  public List<SessionId> unusedSince(Instant time) {
    return database.list(
        row -> new SessionId(row.getString(1)),
        "SELECT id FROM sessions JOIN spans USING (id) WHERE state IS NOT NULL AND updated_at < ?",
        time.toEpochMilli());
  }

  /** The cursor that has just {@code count} events after it, or else the oldest. */
  public long cursorBeforeLast(SessionId session, int count, boolean deltas) {
    return database
        .list(
            row -> row.getLong(1),
            "SELECT seq FROM events WHERE session = ? AND (? OR type NOT LIKE '%.delta')"
                + " ORDER BY seq DESC LIMIT 1 OFFSET ?",
            session.value(),
            deltas,
            count)
        .stream()
        .findAny()
        .orElseGet(() -> oldestCursor(session));
  }

  @Override
  public void close() {
    database.close();
  }

  private static Session sessionOf(ResultSet row) throws SQLException {
    Session folded = Json.read(row.getBytes(1), Session.class);
    Session.Span first = folded.span();
    return folded.withSpan(
        new Session.Span(
            first.firstSeq(),
            first.createdAt(),
            row.getLong(2),
            Instant.ofEpochMilli(row.getLong(3))));
  }

  private static final class PageBuilder {
    final List<Published> events = new ArrayList<>();
    boolean more;
    private final EventRange range;
    private long bytes;

    PageBuilder(EventRange range) {
      this.range = range;
    }

    boolean add(ResultSet row) throws SQLException {
      more = events.size() >= range.limit() || bytes >= range.maxBytes();
      if (!more) {
        Published event = new Published(row.getLong(1), row.getString(2), row.getString(3));
        events.add(event);
        bytes += event.json().length();
      }
      return !more;
    }
  }
}
