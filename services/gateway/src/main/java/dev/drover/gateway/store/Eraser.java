package dev.drover.gateway.store;

import dev.drover.model.SessionId;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes the events that are sealed, trimmed or deleted, and gives their disk space back.
 *
 * <p>SQLite writes every page that a transaction overwrites to its journal first, so erasing a
 * large session at once would need as much free disk as the session takes. Instead, {@link #hide}
 * only moves the session's oldest cursor, which every reader obeys, and notes the work in a table.
 * {@link #step} then does that work a little at a time, also after a restart.
 */
final class Eraser {
  /** What is left after a step. */
  enum Progress {
    MORE,
    /** A long query still reads the journal, which must not grow meanwhile. */
    BLOCKED,
    DONE
  }

  /** The sessions that still have something to erase, up to and including a seq. */
  static final List<String> TABLES =
      List.of("CREATE TABLE unwanted (session TEXT PRIMARY KEY, seq INTEGER) WITHOUT ROWID");

  /** About how much one step changes. New events wait for at most one step. */
  private static final int STEP_BYTES = 2 << 20;

  private final Database database;
  private final EventRuns runs;
  private final TextIndex index;

  /** Whether the journal may hold overwritten pages that have not reached the file. */
  private boolean overwriting = true;

  Eraser(Database database, EventRuns runs, TextIndex index) {
    this.database = database;
    this.runs = runs;
    this.index = index;
  }

  /** Hides a session's events up to and including a seq. Call it inside a transaction. */
  void hide(SessionId session, long seq) {
    database.execute(
        "INSERT INTO spans (id, trimmed, indexed_seq) VALUES (?1, ?2, ?2) ON CONFLICT DO UPDATE SET trimmed = max(trimmed, ?2), indexed_seq = max(indexed_seq, ?2)",
        session.value(),
        seq);
    database.execute(
        "REPLACE INTO unwanted SELECT id, trimmed FROM spans WHERE id = ?", session.value());
    runs.cutAt(session, seq);
  }

  /** Events and their space come first, as the search index is small and slow to erase. */
  Progress step() {
    if (database.journalBytes() > Database.USUAL_JOURNAL_BYTES && !emptyJournal()) {
      return Progress.BLOCKED;
    }
    if (eraseRows("runs", "last", "events")
        || eraseRows("notable", "seq", "data")
        || (database.unusedBytes() < STEP_BYTES && database.transactionOf(index::eraseSome))) {
      overwriting = true;
      return Progress.MORE;
    }
    if (database.unusedBytes() == 0) {
      forgetFinished();
      if (!emptyJournal()) {
        return Progress.BLOCKED;
      }
      return database.unusedBytes() == 0 ? Progress.DONE : Progress.MORE;
    }
    // Pages must be overwritten in the file, and not merely cut off its end.
    if (overwriting && !emptyJournal()) {
      return Progress.BLOCKED;
    }
    database.shrinkBy(STEP_BYTES);
    return Progress.MORE;
  }

  /** Returns false if a reader still needs the journal. */
  boolean emptyJournal() {
    boolean emptied = database.emptyJournal();
    overwriting &= !emptied;
    return emptied;
  }

  /**
   * Deletes a step's worth of a table's unwanted or sealed rows. Returns whether there were any.
   */
  private boolean eraseRows(String table, String seqColumn, String largeColumn) {
    String select = "SELECT t.rowid, octet_length(%s) FROM ".formatted(largeColumn);
    return eraseRows(
            table,
            select
                + "unwanted CROSS JOIN %s t USING (session) WHERE t.%s <= unwanted.seq"
                    .formatted(table, seqColumn))
        || eraseRows(
            table,
            select
                + "marks m CROSS JOIN %s t USING (part) WHERE t.%s < ".formatted(table, seqColumn)
                + SealedHistory.SEALED_BELOW.formatted("m.part"));
  }

  private boolean eraseRows(String table, String select) {
    List<Long> rows = new ArrayList<>();
    long[] bytes = {0};
    database.visit(
        row -> {
          rows.add(row.getLong(1));
          // Even the smallest row changes a page.
          bytes[0] += Database.PAGE_BYTES + row.getLong(2);
          return bytes[0] < STEP_BYTES;
        },
        select);
    database.transaction(
        () ->
            rows.forEach(
                row -> database.execute("DELETE FROM " + table + " WHERE rowid = ?", row)));
    return !rows.isEmpty();
  }

  private void forgetFinished() {
    database.execute(
        "DELETE FROM unwanted WHERE NOT EXISTS (SELECT 1 FROM passages WHERE session = unwanted.session AND seq <= unwanted.seq)");
  }
}
