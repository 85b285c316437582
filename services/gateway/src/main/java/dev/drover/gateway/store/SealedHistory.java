package dev.drover.gateway.store;

import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.StretchName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Queries the store's copy of the history topic. */
public final class SealedHistory {
  /**
   * SQL for the offset below which the partition {@code %1$s} is read from stretches. It is the
   * latest cut that the store's own reading has reached, or 0.
   */
  static final String SEALED_BELOW =
      "(SELECT coalesce(max(cut), 0) FROM cuts WHERE cuts.part = %1$s AND cut <= (SELECT marks.last + 1 FROM marks WHERE marks.part = %1$s))";

  private static final String KEPT_STRETCHES =
      "SELECT json FROM stretches WHERE session = ? AND cut > (SELECT coalesce(max(cut), 0) FROM expiries WHERE part = stretches.part) ORDER BY up_to, last";

  /**
   * What the copy is of.
   *
   * @param topic the history topic's id
   * @param blobStore the id of the blob store whose records it has. It ignores all others.
   */
  public record Source(String topic, String blobStore) {}

  /** A session at a cut, and the keys of the records that hold it. */
  public record State(Session session, List<HistoryKey> keys) {}

  /** A segment, and how much its stretches take that are not deleted. */
  public record SegmentSize(int partition, Cut cut, long sealedBytes) {}

  private final Database database;

  SealedHistory(Database database) {
    this.database = database;
  }

  /** Empty until the topic has had a record. */
  public Optional<Source> source() {
    return database
        .list(
            row -> new Source(row.getString(1), row.getString(2)),
            "SELECT topic, blob_store FROM history_source")
        .stream()
        .findAny();
  }

  /** The offset of the next record to copy, or 0. */
  public long position(int partition) {
    return database.number("SELECT next FROM history_marks WHERE part = ?", partition).orElse(0L);
  }

  public Optional<Cut> latestCut(int partition) {
    return database
        .list(
            row -> Json.read(row.getBytes(1), Cut.class),
            "SELECT json FROM cuts WHERE part = ? ORDER BY cut DESC LIMIT 1",
            partition)
        .stream()
        .findAny();
  }

  public long expiredBelow(int partition) {
    return database.number("SELECT max(cut) FROM expiries WHERE part = ?", partition).orElse(0L);
  }

  /** The time of the partition's oldest sealed event that has not expired. */
  public Optional<Instant> keptSince(int partition) {
    return database
        .number(
            "SELECT CAST(json AS TEXT) ->> 'earliestMillis' AS millis FROM cuts WHERE part = ? AND cut > ? AND millis >= 0 ORDER BY cut LIMIT 1",
            partition,
            expiredBelow(partition))
        .map(Instant::ofEpochMilli);
  }

  public Optional<State> stateAt(SessionId session, Cut cut) {
    List<HistoryRecord> slices =
        database.list(
            row -> new HistoryRecord(keyOf(row, HistoryKey.Kind.STATE), row.getBytes(5)),
            """
            SELECT blob_store, cut, session, slice, json FROM sealed_states, history_source WHERE session = ?1
              AND cut = (SELECT max(cut) FROM sealed_states WHERE session = ?1 AND cut > ?2 AND cut <= ?3) ORDER BY slice
            """,
            session.value(),
            cut.since(),
            cut.offset());
    return slices.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new State(
                HistoryRecord.stateOf(slices.stream().map(HistoryRecord::value).toList()),
                slices.stream().map(HistoryRecord::key).toList()));
  }

  /** Those that have not expired, in order, also of a segment that is not yet whole. */
  public List<StretchName> stretchesOf(SessionId session) {
    return database.list(SealedHistory::nameOf, KEPT_STRETCHES, session.value());
  }

  Optional<StretchName> firstStretchOf(SessionId session) {
    return database
        .list(SealedHistory::nameOf, KEPT_STRETCHES + " LIMIT 1", session.value())
        .stream()
        .findAny();
  }

  /** Those that have not expired, in each partition's order. */
  public List<SegmentSize> segments() {
    return database.list(
        row ->
            new SegmentSize(row.getInt(1), Json.read(row.getBytes(2), Cut.class), row.getLong(3)),
        """
        SELECT part, json, (SELECT sum(bytes) FROM stretches JOIN spans ON id = session
          WHERE stretches.part = cuts.part AND stretches.cut = cuts.cut AND up_to > trimmed)
        FROM cuts WHERE cut > (SELECT coalesce(max(cut), 0) FROM expiries WHERE part = cuts.part) ORDER BY part, cut
        """);
  }

  /** What the stretches that are kept take in the blob store. */
  public long sealedBytes() {
    return database
        .number("SELECT sum(bytes) FROM stretches JOIN spans ON id = session WHERE up_to > trimmed")
        .orElse(0L);
  }

  /**
   * The keys of the records that no reader needs any more.
   *
   * @param deletedBefore a session that was deleted before then, below the expiry, is forgotten
   */
  public List<HistoryKey> garbage(int partition, Instant deletedBefore, int limit) {
    Cut latest = latestCut(partition).orElse(null);
    if (latest == null) {
      return List.of();
    }
    return database.list(
        row -> keyOf(row, HistoryKey.Kind.valueOf(row.getString(5))),
        """
        SELECT blob_store, cut, session, slice, kind FROM history_source, (
          SELECT cut, NULL AS session, 0 AS slice, 'CUT' AS kind FROM cuts WHERE part = ?1 AND cut <= ?2 AND cut < ?3
          UNION ALL SELECT cut, NULL, 0, 'EXPIRED' FROM expiries WHERE part = ?1 AND cut < ?2
          UNION ALL SELECT DISTINCT cut, session, 0, 'STRETCHES' FROM stretches WHERE part = ?1 AND cut <= ?2
          UNION ALL SELECT cut, session, slice, 'STATE' FROM sealed_states old WHERE part = ?1 AND cut <= ?3 AND (
            cut <= ?4
            OR EXISTS (SELECT 1 FROM sealed_states WHERE session = old.session AND cut > old.cut AND cut <= ?3)
            OR (cut <= ?2 AND NOT EXISTS (SELECT 1 FROM sessions JOIN spans USING (id)
              WHERE id = old.session AND (state IS NOT NULL OR last >= ?2 OR updated_at >= ?5))))
        ) ORDER BY cut LIMIT ?6
        """,
        partition,
        Math.min(expiredBelow(partition), sealedBelow(partition)),
        sealedBelow(partition),
        latest.since() < sealedBelow(partition) ? latest.since() : 0,
        deletedBefore.toEpochMilli(),
        limit);
  }

  /** See {@link #SEALED_BELOW}. */
  public long sealedBelow(int partition) {
    return database.number("SELECT " + SEALED_BELOW.formatted("?1"), partition).orElse(0L);
  }

  List<SessionId> sessionsOf(int partition) {
    return database.list(
        row -> new SessionId(row.getString(1)),
        "SELECT DISTINCT session FROM sealed_states WHERE part = ?",
        partition);
  }

  static StretchName nameOf(ResultSet row) throws SQLException {
    return Json.read(row.getBytes(1), StretchName.class);
  }

  private static HistoryKey keyOf(ResultSet row, HistoryKey.Kind kind) throws SQLException {
    String session = row.getString(3);
    return new HistoryKey(
        row.getString(1),
        row.getLong(2),
        kind,
        session == null ? null : new SessionId(session),
        row.getInt(4));
  }
}
