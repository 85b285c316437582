package dev.drover.gateway.store;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionState;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.internal.ErrorCode;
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
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Queries the store, for one thread at a time. */
public final class StoreReader implements AutoCloseable {
  static final String SESSIONS =
      "SELECT folded, last, updated_at FROM sessions JOIN spans USING (id)";

  private final Database database;
  private final EventRuns runs;
  private final StretchCache.Source stretches;

  /** One that reads no sealed event. */
  public StoreReader(Path file) {
    this(file, StretchCache.Source.NONE);
  }

  StoreReader(Path file, StretchCache.Source stretches) {
    this.database = new Database(file);
    this.runs = new EventRuns(database);
    this.stretches = stretches;
  }

  /** One whose queries end when their thread is interrupted. */
  static StoreReader interruptible(Path file, StretchCache.Source stretches) {
    StoreReader reader = new StoreReader(file, stretches);
    reader.database.heedInterrupts();
    return reader;
  }

  public Optional<Session> session(SessionId id) {
    return database.list(StoreReader::sessionOf, SESSIONS + " WHERE id = ?", id.value()).stream()
        .findAny()
        .map(session -> RequestKeys.addTo(session, database));
  }

  public List<Session> activeSessions() {
    return database.list(StoreReader::sessionOf, SESSIONS + " WHERE active").stream()
        .map(session -> RequestKeys.addTo(session, database))
        .toList();
  }

  /**
   * The sessions that have spent anything and have had an event since that time, without their
   * idempotency keys.
   */
  public List<Session> spendersSince(Instant time) {
    return database.list(
        StoreReader::sessionOf,
        SESSIONS + " WHERE updated_at >= ? AND id IN (SELECT session FROM spend)",
        time.toEpochMilli());
  }

  /** They lack their idempotency keys. */
  public List<Session> sessions(SessionFilter filter) {
    return new SessionListQuery(database, filter).read();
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

  /** Everyone who owns a session, with how many of theirs have not stopped. */
  public Map<String, Integer> openSessionsByOwner() {
    return database
        .list(
            row -> Map.entry(row.getString(1), row.getInt(2)),
            "SELECT creator, sum(state <> ?) FROM sessions WHERE state IS NOT NULL AND creator IS NOT NULL GROUP BY creator",
            SessionState.STOPPED.toString())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** The user's own sessions that have not stopped. */
  public List<SessionId> openSessionIdsOf(String user) {
    return database.list(
        row -> new SessionId(row.getString(1)),
        "SELECT id FROM sessions WHERE creator = ? AND state <> ?",
        user,
        SessionState.STOPPED.toString());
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

  public NotableEvents notableEvents() {
    return new NotableEvents(database, stretches);
  }

  public SealedHistory history() {
    return new SealedHistory(database);
  }

  public ReportQueries reports() {
    return new ReportQueries(database, stretches);
  }

  /** Throws a {@link DroverException} if events after the range's start have been trimmed. */
  public EventPage events(SessionId session, EventRange range) {
    PageBuilder page = new PageBuilder(range);
    fill(page, session, range);
    // Afterwards, as a trim may run between the two queries.
    checkKept(session, range.after());
    if (range.fromEnd()) {
      Collections.reverse(page.events);
    }
    return new EventPage(page.events, page.more);
  }

  /** The least cursor that still has all its events: 0, unless the log has been trimmed. */
  public long oldestCursor(SessionId session) {
    return runs.oldestCursor(session);
  }

  public EventScans scansOf(SessionId session) {
    return eventsOf(session);
  }

  public void checkKept(SessionId session, long cursor) {
    long oldest = oldestCursor(session);
    if (cursor < oldest) {
      throw ErrorCode.CURSOR_EXPIRED.exception(
          "The events up to %d are no longer kept. Read on from that cursor, or give none."
              .formatted(oldest));
    }
  }

  /** Whether the log accepted the checkpoint, as far as the events that are kept show. */
  public boolean hasCheckpoint(SessionId session, CheckpointId id) {
    return eventsOf(session).firstCheckpoint(id::equals).isPresent();
  }

  /** That of the earliest turn whose events are kept. */
  public Optional<CheckpointId> oldestCheckpoint(SessionId session) {
    return eventsOf(session).oldestCheckpoint();
  }

  /** The event that saved a turn. Throws a {@link DroverException} that says why there is none. */
  public CheckpointSaved checkpointOf(SessionId session, PromptId turn) {
    TurnCheckpoint search = new TurnCheckpoint(turn);
    eventsOf(session)
        .backwards(-1, Long.MAX_VALUE, TurnCheckpoint.TYPES::contains, search::readsOnAfter);
    return search.found();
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
    List<Long> latest = new ArrayList<>();
    eventsOf(session)
        .backwards(
            -1,
            Long.MAX_VALUE,
            typesWith(deltas),
            event -> latest.add(event.seq()) && latest.size() <= count);
    return latest.size() > count ? latest.get(count) : oldestCursor(session);
  }

  @Override
  public void close() {
    database.close();
  }

  /**
   * A page ends early at a stretch that cannot be read, and the next page gets the error. So the
   * events on both sides of it can be shown.
   */
  private void fill(PageBuilder page, SessionId session, EventRange range) {
    SessionEvents events = eventsOf(session);
    try {
      if (range.fromEnd()) {
        events.backwards(range.after(), range.before(), typesWith(range.deltas()), page::add);
      } else {
        events.forwards(range.after(), range.before(), typesWith(range.deltas()), page::add);
      }
    } catch (DroverException e) {
      if (page.events.isEmpty() || !EventScans.isUnreadable(e)) {
        throw e;
      }
      page.more = true;
    }
  }

  SessionEvents eventsOf(SessionId session) {
    return new SessionEvents(database, stretches, session);
  }

  /** The sessions whose text is not all in the search index, the latest first. */
  List<Passages.Progress> unindexed(int limit) {
    return database.list(
        row ->
            new Passages.Progress(
                new SessionId(row.getString(1)),
                row.getLong(2),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6) / TextIndex.IDS_PER_MILLI),
        """
        SELECT id, indexed_seq, text_seq, printed, written,
          (SELECT passages.id FROM passages WHERE session = spans.id ORDER BY seq DESC LIMIT 1)
        FROM spans WHERE text_seq > indexed_seq ORDER BY updated_at DESC LIMIT ?
        """,
        limit);
  }

  private static Predicate<String> typesWith(boolean deltas) {
    return type -> deltas || !PublishedEvent.isDelta(type);
  }

  static Session sessionOf(ResultSet row) throws SQLException {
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
    final List<PublishedEvent> events = new ArrayList<>();
    boolean more;
    private final EventRange range;
    private long bytes;

    PageBuilder(EventRange range) {
      this.range = range;
    }

    boolean add(PublishedEvent event) {

      more = events.size() >= range.limit() || bytes >= range.maxBytes();
      if (!more) {
        events.add(event);
        bytes += event.size();
      }
      return !more;
    }
  }
}
