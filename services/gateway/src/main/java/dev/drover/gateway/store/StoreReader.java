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

  public StoreReader(Path file) {
    database = new Database(file);
    runs = new EventRuns(database);
  }

  /** One whose queries end when their thread is interrupted. */
  static StoreReader interruptible(Path file) {
    StoreReader reader = new StoreReader(file);
    reader.database.heedInterrupts();
    return reader;
  }

  public Optional<Session> session(SessionId id) {
    return database.list(StoreReader::sessionOf, SESSIONS + " WHERE id = ?", id.value()).stream()
        .findAny();
  }

  public List<Session> activeSessions() {
    return database.list(StoreReader::sessionOf, SESSIONS + " WHERE active");
  }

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
    return new NotableEvents(database);
  }

  public ReportQueries reports() {
    return new ReportQueries(database);
  }

  /** Throws a {@link DroverException} if events after the range's start have been trimmed. */
  public EventPage events(SessionId session, EventRange range) {
    PageBuilder page = new PageBuilder(range);
    if (range.fromEnd()) {
      runs.backwards(session, range.after(), range.before(), page::add);
    } else {
      runs.forwards(session, range.after(), range.before(), page::add);
    }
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
    return firstCheckpoint(session, id::equals).isPresent();
  }

  /** That of the earliest turn whose events are kept. */
  public Optional<CheckpointId> oldestCheckpoint(SessionId session) {
    return firstCheckpoint(session, id -> true);
  }

  /** The event that saved a turn. Throws a {@link DroverException} that says why there is none. */
  public CheckpointSaved checkpointOf(SessionId session, PromptId turn) {
    TurnCheckpoint search = new TurnCheckpoint(turn);
    runs.backwards(session, -1, Long.MAX_VALUE, search::readsOnAfter);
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
    runs.backwards(
        session,
        -1,
        Long.MAX_VALUE,
        event ->
            (!deltas && event.isDelta()) || (latest.add(event.seq()) && latest.size() <= count));
    return latest.size() > count ? latest.get(count) : oldestCursor(session);
  }

  @Override
  public void close() {
    database.close();
  }

  private Optional<CheckpointId> firstCheckpoint(
      SessionId session, Predicate<CheckpointId> wanted) {
    List<CheckpointId> found = new ArrayList<>();
    runs.forwards(
        session,
        -1,
        Long.MAX_VALUE,
        event -> {
          if (event.type().equals("checkpoint.saved")) {
            Optional.of(CheckpointId.parse(event.tree().at("/data/id").asText()))
                .filter(wanted)
                .ifPresent(found::add);
          }
          return found.isEmpty();
        });
    return found.stream().findAny();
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
      if (!range.deltas() && event.isDelta()) {
        return true;
      }
      more = events.size() >= range.limit() || bytes >= range.maxBytes();
      if (!more) {
        events.add(event);
        bytes += event.size();
      }
      return !more;
    }
  }
}
