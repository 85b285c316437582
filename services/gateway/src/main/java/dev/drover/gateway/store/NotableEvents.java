package dev.drover.gateway.store;

import dev.drover.model.SessionId;
import dev.drover.platform.history.StretchName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The notable events. The store has those that are not sealed, and derives the rest from stretches.
 */
public final class NotableEvents {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE notable (part INTEGER, seq INTEGER, session TEXT, type TEXT, time INTEGER, data TEXT)",
          "CREATE UNIQUE INDEX notable_in_order ON notable (part, seq)",
          "CREATE INDEX notable_by_session ON notable (session, seq)");

  private static final String KEPT =
      "SELECT notable.* FROM notable CROSS JOIN spans ON id = session WHERE seq > trimmed";

  private static final String SEALED =
      "FROM stretches CROSS JOIN spans ON id = session WHERE last_notable > 0 AND last_notable > trimmed AND ";

  private final Database database;

  private final StretchCache.Source stretches;

  NotableEvents(Database database, StretchCache.Source stretches) {
    this.database = database;
    this.stretches = stretches;
  }

  /** The next ones of a partition, in the log's order. There may be more although these are few. */
  public List<NotableEvent> after(int partition, long seq, int limit) {
    // The store's own come first, as a cut may seal them at any time.
    List<NotableEvent> unsealed =
        database.list(
            NotableEvents::eventOf,
            KEPT + " AND notable.part = ? AND seq > ? ORDER BY seq LIMIT ?",
            partition,
            seq,
            limit);
    long sealedBelow = new SealedHistory(database).sealedBelow(partition);
    return database
        .number(
            "SELECT cut "
                + SEALED
                + "stretches.part = ? AND last_notable > ? AND cut <= ? ORDER BY last_notable LIMIT 1",
            partition,
            seq,
            sealedBelow)
        .map(
            cut ->
                sealed("stretches.part = ? AND cut = ? AND last_notable > ?", partition, cut, seq)
                    .filter(event -> event.seq() > seq)
                    .sorted(Comparator.comparingLong(NotableEvent::seq))
                    .limit(limit)
                    .toList())
        .orElse(unsealed);
  }

  public Optional<NotableEvent> at(SessionId session, long seq) {
    return database
        .list(NotableEvents::eventOf, KEPT + " AND session = ? AND seq = ?", session.value(), seq)
        .stream()
        .findAny()
        .or(
            () ->
                sealed("session = ?1 AND up_to >= ?2 AND first <= ?2", session.value(), seq)
                    .filter(event -> event.seq() == seq)
                    .findAny());
  }

  private Stream<NotableEvent> sealed(String condition, Object... arguments) {
    record Holder(StretchName name, SessionId session, int partition, long hidden) {}
    return database
        .list(
            row ->
                new Holder(
                    SealedHistory.nameOf(row),
                    new SessionId(row.getString(2)),
                    row.getInt(3),
                    row.getLong(4)),
            "SELECT json, session, stretches.part, trimmed " + SEALED + condition,
            arguments)
        .stream()
        .flatMap(
            holder ->
                new SessionEvents(database, stretches, holder.session())
                    .unpack(holder.name()).notable(holder.partition()).stream()
                        .filter(event -> event.seq() > holder.hidden()));
  }

  void add(NotableEvent event) {
    database.execute(
        "INSERT INTO notable VALUES (?, ?, ?, ?, ?, ?)",
        event.partition(),
        event.seq(),
        event.session().value(),
        event.type(),
        event.time().toEpochMilli(),
        event.data());
  }

  private static NotableEvent eventOf(ResultSet row) throws SQLException {
    return new NotableEvent(
        row.getInt(1),
        row.getLong(2),
        new SessionId(row.getString(3)),
        row.getString(4),
        Instant.ofEpochMilli(row.getLong(5)),
        row.getString(6));
  }
}
