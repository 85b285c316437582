package dev.drover.gateway.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.sqlite.SQLiteErrorCode;

/**
 * The store's events. A row holds a run: events of one session that were stored together. SQLite
 * costs far more for each row than for each byte, and runs are longest when there is most to write.
 *
 * <p>In a run, each event is its seq, then its type and its JSON, each after its length.
 */
final class EventRuns {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE runs (session TEXT, first INTEGER, last INTEGER, events BLOB)",
          "CREATE UNIQUE INDEX runs_in_order ON runs (session, last)");

  /** A run ends once it has this much, since a reader of one event gets all of it. */
  private static final int FULL_BYTES = 48 * 1024;

  /** Runs that end at or below this seq wait for the {@link Eraser}, and no reader may see them. */
  private static final String HIDDEN = "(SELECT trimmed FROM spans WHERE id = ?1)";

  private final Database database;

  EventRuns(Database database) {
    this.database = database;
  }

  /** The events follow all that the session has. */
  void append(SessionId session, List<PublishedEvent> events) {
    for (int start = 0, end = 0; start < events.size(); start = end) {
      for (int bytes = 0; end < events.size() && bytes < FULL_BYTES; end++) {
        bytes += events.get(end).size();
      }
      database.execute(
          "INSERT INTO runs VALUES (?, ?, ?, ?)",
          session.value(),
          events.get(start).seq(),
          events.get(end - 1).seq(),
          pack(events.subList(start, end)));
    }
  }

  /** The seq up to which the session's events are hidden, because they were trimmed or deleted. */
  long oldestCursor(SessionId session) {
    return database.number("SELECT trimmed FROM spans WHERE id = ?", session.value()).orElse(0L);
  }

  /** Shows the visitor the events strictly between two cursors, for as long as it wants more. */
  void forwards(SessionId session, long after, long before, Predicate<PublishedEvent> visitor) {
    database.visit(
        row ->
            visit(
                unpack(row.getBytes(1)),
                event -> event.seq() <= after,
                event -> event.seq() < before && visitor.test(event)),
        "SELECT events FROM runs WHERE session = ?1 AND last > max(?2, "
            + HIDDEN
            + ") ORDER BY last",
        session.value(),
        after);
  }

  /** Like {@link #forwards}, with the latest first. */
  void backwards(SessionId session, long after, long before, Predicate<PublishedEvent> visitor) {
    database.visit(
        row -> {
          List<PublishedEvent> run = unpack(row.getBytes(1));
          Collections.reverse(run);
          return visit(
              run,
              event -> event.seq() >= before,
              event -> event.seq() > after && visitor.test(event));
        },
        "SELECT events FROM runs WHERE session = ?1 AND last > "
            + HIDDEN
            + " AND last <= coalesce((SELECT min(last) FROM runs WHERE session = ?1 AND last >= ?2), ?2) ORDER BY last DESC",
        session.value(),
        before);
  }

  /** If a run has events on both sides of the seq, drops those up to it. Other runs go whole. */
  void cutAt(SessionId session, long seq) {
    List<List<PublishedEvent>> straddling =
        database.list(
            row -> unpack(row.getBytes(1)),
            "DELETE FROM runs WHERE session = ?1 AND first <= ?2 AND last = (SELECT min(last) FROM runs WHERE session = ?1 AND last > ?2) RETURNING events",
            session.value(),
            seq);
    for (List<PublishedEvent> run : straddling) {
      append(session, run.stream().filter(event -> event.seq() > seq).toList());
    }
  }

  private static boolean visit(
      List<PublishedEvent> run,
      Predicate<PublishedEvent> early,
      Predicate<PublishedEvent> visitor) {
    for (PublishedEvent event : run) {
      if (!early.test(event) && !visitor.test(event)) {
        return false;
      }
    }
    return true;
  }

  private static byte[] pack(List<PublishedEvent> events) {
    byte[][] types = new byte[events.size()][];
    int bytes = 0;
    for (int i = 0; i < types.length; i++) {
      types[i] = events.get(i).type().getBytes(UTF_8);
      bytes += Long.BYTES + 2 * Integer.BYTES + types[i].length + events.get(i).size();
    }
    ByteBuffer run = ByteBuffer.allocate(bytes);
    for (int i = 0; i < types.length; i++) {
      PublishedEvent event = events.get(i);
      run.putLong(event.seq()).putInt(types[i].length).put(types[i]);
      run.putInt(event.size()).put(event.record());
    }
    return run.array();
  }

  private static List<PublishedEvent> unpack(byte[] packed) throws SQLException {
    ByteBuffer run = ByteBuffer.wrap(packed);
    List<PublishedEvent> events = new ArrayList<>();
    do {
      long seq = need(run, Long.BYTES).getLong();
      events.add(PublishedEvent.ofRecord(seq, new String(take(run), UTF_8), take(run)));
    } while (run.hasRemaining());
    return events;
  }

  private static byte[] take(ByteBuffer run) throws SQLException {
    int length = need(run, Integer.BYTES).getInt();
    need(run, length);
    byte[] field = new byte[length];
    run.get(field);
    return field;
  }

  private static ByteBuffer need(ByteBuffer run, int bytes) throws SQLException {
    if (bytes < 0 || bytes > run.remaining()) {
      throw new SQLException(
          "A run of events is cut short", null, SQLiteErrorCode.SQLITE_CORRUPT.code);
    }
    return run;
  }
}
