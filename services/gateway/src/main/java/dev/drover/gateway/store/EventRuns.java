package dev.drover.gateway.store;

import com.google.common.collect.Lists;
import dev.drover.model.SessionId;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.RecordPacking;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.sqlite.SQLiteErrorCode;

/**
 * The events that are not sealed yet. A row holds a compressed run: events of one session that were
 * stored together. SQLite costs far more for each row than for each byte, and runs are longest when
 * there is most to write.
 */
final class EventRuns {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE runs (session TEXT, part INTEGER, first INTEGER, last INTEGER, events BLOB)",
          "CREATE UNIQUE INDEX runs_in_order ON runs (session, last)",
          "CREATE INDEX runs_by_offset ON runs (part, last)");

  /** A run ends once it has this much, since a reader of one event gets all of it. */
  private static final int FULL_BYTES = 128 * 1024;

  /**
   * Runs that end at or below the hidden seq wait for the {@link Eraser}, and no reader may see
   * them. With a later cut than the reader's, some that it needs may be gone, so it then gets none.
   */
  private static final String READABLE =
      "SELECT events FROM runs WHERE session = ?1 AND (SELECT "
          + SealedHistory.SEALED_BELOW.formatted("spans.part")
          + " FROM spans WHERE id = ?1) = ?2 AND last > max(?3, (SELECT trimmed FROM spans WHERE id = ?1))";

  private final Database database;

  EventRuns(Database database) {
    this.database = database;
  }

  /** The events follow all that the session has. */
  void append(SessionId session, int partition, List<PublishedEvent> events) {
    for (int start = 0, end = 0; start < events.size(); start = end) {
      List<LogRecord> run = new ArrayList<>();
      for (int bytes = 0; end < events.size() && bytes < FULL_BYTES; end++) {
        PublishedEvent event = events.get(end);
        run.add(new LogRecord(event.seq(), 0, event.type(), null, event.record()));
        bytes += event.size();
      }
      insert(session, partition, run);
    }
  }

  /** The seq up to which the session's events are hidden, because they were trimmed or deleted. */
  long oldestCursor(SessionId session) {
    return database.number("SELECT trimmed FROM spans WHERE id = ?", session.value()).orElse(0L);
  }

  /**
   * Shows the visitor the events strictly between two cursors, for as long as it wants more.
   *
   * @return whether there was a run to read. There is none once a cut has followed {@code
   *     sealedBelow}.
   */
  boolean forwards(
      SessionId session,
      long sealedBelow,
      long after,
      long before,
      Predicate<PublishedEvent> visitor) {
    return read(
        run -> visitForwards(run, after, before, visitor),
        READABLE + " ORDER BY last",
        session.value(),
        sealedBelow,
        after);
  }

  /** Like {@link #forwards}, with the latest first. */
  boolean backwards(
      SessionId session,
      long sealedBelow,
      long after,
      long before,
      Predicate<PublishedEvent> visitor) {
    return read(
        run -> visitBackwards(run, after, before, visitor),
        READABLE
            + " AND last <= coalesce((SELECT min(last) FROM runs WHERE session = ?1 AND last >= ?4), ?4) ORDER BY last DESC",
        session.value(),
        sealedBelow,
        after,
        before);
  }

  /** If a run has events on both sides of the seq, drops those up to it. Other runs go whole. */
  void cutAt(SessionId session, long seq) {
    database
        .list(
            row -> Map.entry(row.getInt(1), unpack(row.getBytes(2))),
            "DELETE FROM runs WHERE session = ?1 AND first <= ?2 AND last = (SELECT min(last) FROM runs WHERE session = ?1 AND last > ?2) RETURNING part, events",
            session.value(),
            seq)
        .forEach(
            run ->
                insert(
                    session,
                    run.getKey(),
                    run.getValue()
                        .subList(firstAfter(run.getValue(), seq), run.getValue().size())));
  }

  /** Visits those strictly between two cursors. Returns whether events after these are wanted. */
  static boolean visitForwards(
      List<LogRecord> events, long after, long before, Predicate<PublishedEvent> visitor) {
    for (LogRecord event : events.subList(firstAfter(events, after), events.size())) {
      if (event.seq() >= before || !visitor.test(published(event))) {
        return false;
      }
    }
    return true;
  }

  /** Like {@link #visitForwards}, with the latest first. */
  static boolean visitBackwards(
      List<LogRecord> events, long after, long before, Predicate<PublishedEvent> visitor) {
    for (LogRecord event : Lists.reverse(events.subList(0, firstAfter(events, before - 1)))) {
      if (event.seq() <= after || !visitor.test(published(event))) {
        return false;
      }
    }
    return true;
  }

  private boolean read(Predicate<List<LogRecord>> visitor, String sql, Object... arguments) {
    AtomicBoolean found = new AtomicBoolean();
    database.visit(
        row -> {
          found.set(true);
          return visitor.test(unpack(row.getBytes(1)));
        },
        sql,
        arguments);
    return found.get();
  }

  private void insert(SessionId session, int partition, List<LogRecord> run) {
    database.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
        session.value(),
        partition,
        run.get(0).seq(),
        run.get(run.size() - 1).seq(),
        RecordPacking.compress(RecordPacking.pack(run)));
  }

  private static int firstAfter(List<LogRecord> events, long seq) {
    int found = Collections.binarySearch(Lists.transform(events, LogRecord::seq), seq);
    return found >= 0 ? found + 1 : -found - 1;
  }

  private static PublishedEvent published(LogRecord event) {
    return PublishedEvent.ofRecord(event.seq(), event.type(), event.value());
  }

  private static List<LogRecord> unpack(byte[] run) throws SQLException {
    try {
      return RecordPacking.unpack(ByteBuffer.wrap(RecordPacking.decompress(run)));
    } catch (IllegalArgumentException e) {
      throw new SQLException(
          "A run of events is damaged", null, SQLiteErrorCode.SQLITE_CORRUPT.code, e);
    }
  }
}
