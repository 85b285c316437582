package dev.drover.gateway.store;

import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.StretchName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the store's copy of the history topic. {@link SealedHistory} reads it. */
public final class HistoryWriter {
  static final List<String> TABLES =
      List.of(
          "CREATE TABLE history_source (topic TEXT NOT NULL, blob_store TEXT NOT NULL)",
          "CREATE TABLE history_marks (part INTEGER PRIMARY KEY, next INTEGER)",
          "CREATE TABLE cuts (part INTEGER, cut INTEGER, json BLOB, PRIMARY KEY (part, cut)) WITHOUT ROWID",
          "CREATE TABLE expiries (part INTEGER, cut INTEGER, PRIMARY KEY (part, cut)) WITHOUT ROWID",
          """
          CREATE TABLE stretches (
            session TEXT, up_to INTEGER, last INTEGER, first INTEGER, part INTEGER, cut INTEGER,
            bytes INTEGER, last_notable INTEGER, json BLOB, PRIMARY KEY (session, up_to, last)) WITHOUT ROWID
          """,
          "CREATE INDEX stretches_by_cut ON stretches (part, cut, session)",
          "CREATE INDEX stretches_notable ON stretches (part, last_notable) WHERE last_notable > 0",
          "CREATE TABLE sealed_states (session TEXT, cut INTEGER, slice INTEGER, part INTEGER, json BLOB)",
          "CREATE UNIQUE INDEX sealed_states_in_order ON sealed_states (session, cut, slice)");

  private static final Logger LOG = LoggerFactory.getLogger(HistoryWriter.class);

  private final Database database;
  private final Eraser eraser;

  HistoryWriter(Database database, Eraser eraser) {
    this.database = database;
    this.eraser = eraser;
  }

  public SealedHistory read() {
    return new SealedHistory(database);
  }

  /**
   * Takes the next records of a partition of the topic.
   *
   * @param next the offset that follows them
   */
  public void write(
      SealedHistory.Source source, int partition, Collection<HistoryRecord> records, long next) {
    database.transaction(
        () -> {
          database.execute(
              "INSERT INTO history_source SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM history_source)",
              source.topic(),
              source.blobStore());
          records.forEach(record -> writeOrSkip(partition, record));
          database.execute("REPLACE INTO history_marks VALUES (?, ?)", partition, next);
        });
  }

  private void writeOrSkip(int partition, HistoryRecord record) {
    try {
      switch (record.key().kind()) {
        case CUT -> writeCut(partition, record);
        case EXPIRED -> writeExpiry(partition, record);
        case STRETCHES -> writeNames(partition, record);
        case STATE -> writeState(partition, record);
      }
    } catch (MalformedJsonException e) {
      LOG.warn("Skipped the record {} of the history topic. {}", record.key(), e.getMessage());
    }
  }

  private void writeCut(int partition, HistoryRecord record) {
    long cut = record.key().cut();
    if (record.value() == null) {
      database.execute("DELETE FROM cuts WHERE part = ? AND cut = ?", partition, cut);
    } else {
      database.execute(
          "REPLACE INTO cuts VALUES (?, ?, ?)", partition, cut, Json.bytes(record.asCut()));
    }
  }

  private void writeExpiry(int partition, HistoryRecord record) {
    long cut = record.key().cut();
    if (record.value() == null) {
      database.execute("DELETE FROM expiries WHERE part = ? AND cut = ?", partition, cut);
      return;
    }
    database.execute("REPLACE INTO expiries VALUES (?, ?)", partition, cut);
    hideNamed("part = ? AND cut <= ?", partition, cut);
  }

  private void hideNamed(String condition, Object... arguments) {
    database
        .list(
            row -> Map.entry(new SessionId(row.getString(1)), row.getLong(2)),
            "SELECT session, max(up_to) FROM stretches INDEXED BY stretches_by_cut CROSS JOIN spans ON id = session WHERE up_to > trimmed AND stretches."
                + condition
                + " GROUP BY session",
            arguments)
        .forEach(last -> eraser.hide(last.getKey(), last.getValue()));
  }

  private void writeNames(int partition, HistoryRecord record) {
    String session = String.valueOf(record.key().session());
    long cut = record.key().cut();
    List<StretchName> names = record.value() == null ? List.of() : record.asNames();
    if (record.value() == null) {
      // Only expiry removes names, and a gateway that was down may never read that expiry's record.
      hideNamed("part = ? AND cut = ? AND session = ?", partition, cut, session);
    }
    database.execute(
        "DELETE FROM stretches INDEXED BY stretches_by_cut WHERE part = ? AND cut = ? AND session = ?",
        partition,
        cut,
        session);
    for (StretchName name : names) {
      database.execute(
          "REPLACE INTO stretches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
          session,
          name.upTo(),
          name.last(),
          name.first(),
          partition,
          cut,
          name.bytes(),
          name.lastNotable(),
          Json.bytes(name));
    }
  }

  private void writeState(int partition, HistoryRecord record) {
    HistoryKey key = record.key();
    String session = String.valueOf(key.session());
    if (record.value() == null) {
      database.execute(
          "DELETE FROM sealed_states WHERE session = ? AND cut = ? AND slice = ?",
          session,
          key.cut(),
          key.slice());
    } else {
      database.execute(
          "REPLACE INTO sealed_states VALUES (?, ?, ?, ?, ?)",
          session,
          key.cut(),
          key.slice(),
          partition,
          record.value());
    }
  }
}
