package dev.drover.gateway.store;

import com.google.common.collect.Lists;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionState;
import dev.drover.model.json.Json;
import dev.drover.model.session.Requests;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Spend;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.log.PartitionSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the store: accepted events, folded sessions, and in the same transaction how far the log
 * has been read. The store is only a cache, so a change of schema needs no migration.
 */
public final class StoreWriter implements AutoCloseable {
  /** Raise it with any change to the tables, or to the JSON of a {@link Session}. */
  public static final int SCHEMA = 9;

  private static final Logger LOG = LoggerFactory.getLogger(StoreWriter.class);

  private static final List<String> TABLES =
      List.of(
          "CREATE TABLE source (identity TEXT NOT NULL, partitions INTEGER NOT NULL)",
          "CREATE TABLE marks (part INTEGER PRIMARY KEY, last INTEGER, checksum INTEGER)",
          """
          CREATE TABLE sessions (
            number INTEGER PRIMARY KEY, id TEXT UNIQUE, created_at INTEGER, agent TEXT, title TEXT,
            labels TEXT, state TEXT, active INTEGER, creator TEXT, project TEXT, folded BLOB)
          """,
          "CREATE INDEX sessions_by_age ON sessions (created_at, id)",
          "CREATE INDEX sessions_by_state ON sessions (state, created_at, id)",
          "CREATE INDEX sessions_active ON sessions (id) WHERE active",
          "CREATE INDEX sessions_by_creator ON sessions (creator, state)",
          "CREATE TABLE readers (session TEXT, user TEXT, PRIMARY KEY (session, user)) WITHOUT ROWID",
          "CREATE INDEX readers_by_user ON readers (user)",
          // Apart from the folded state, which is large and which most events leave as it is.
          """
          CREATE TABLE spans (
            id TEXT PRIMARY KEY, part INTEGER, last INTEGER, updated_at INTEGER, trimmed INTEGER DEFAULT 0,
            text_seq INTEGER DEFAULT 0, indexed_seq INTEGER DEFAULT 0, printed INTEGER DEFAULT 0,
            written INTEGER DEFAULT 0) WITHOUT ROWID
          """,
          "CREATE INDEX spans_unindexed ON spans (updated_at) WHERE text_seq > indexed_seq",
          "CREATE TABLE spend (session TEXT, day TEXT, agent TEXT, team TEXT, line BLOB)",
          "CREATE INDEX spend_by_session ON spend (session)");

  /** What a write has left to be done in the background. */
  record WorkLeft(boolean toErase, boolean toIndex) {}

  private final Database database;
  private final int partitions;
  private final EventRuns runs;
  private final NotableEvents notable;
  private final TextIndex index;
  private final Eraser eraser;
  private final HistoryWriter history;

  private StoreWriter(Database database) {
    this.database = database;
    this.runs = new EventRuns(database);
    this.notable = new NotableEvents(database, StretchCache.Source.NONE);
    this.index = new TextIndex(database);
    this.eraser = new Eraser(database, runs, index);
    this.history = new HistoryWriter(database, eraser);
    this.partitions = database.number("SELECT partitions FROM source").orElseThrow().intValue();
  }

  /** The store in the file, if it is intact and was built from the log with this identity. */
  public static Optional<StoreWriter> reopen(Path file, String identity) {
    if (Files.exists(Database.damageMarkOf(file))) {
      return Optional.empty();
    }
    Database database = null;
    try (StoreReader reader = new StoreReader(file)) {
      database = new Database(file);
      if (database
          .list(row -> row.getString(1), "SELECT identity FROM source")
          .contains(identity)) {
        StoreWriter store = new StoreWriter(database);
        // What every start reads. Damage elsewhere shows when it is met: a full check takes as long
        // as the store is large.
        store.marks();
        reader.activeSessions();
        return Optional.of(store);
      }
    } catch (DroverException e) {
      LOG.debug("The store cannot be reused", e);
    }
    if (database != null) {
      database.close();
    }
    return Optional.empty();
  }

  /** The store's file in a gateway's directory. */
  public static Path fileIn(Path directory) {
    return directory.resolve("replica.db");
  }

  /**
   * Deletes a store whose journal has taken most of the free disk, so that the process can start
   * and rebuild it. Call it before anything else writes to that disk. It does not open the store,
   * since even loading SQLite needs room.
   */
  public static void deleteIfDiskIsClogged(Path directory) {
    Path file = fileIn(directory);
    if (Database.journalBytes(file) > directory.toFile().getUsableSpace()) {
      LOG.warn("The store's journal has filled the disk, so the store is being rebuilt from Kafka");
      delete(file);
    }
  }

  /** An empty store, in place of whatever was in the file. */
  public static StoreWriter create(Path file, String identity, int partitions) {
    delete(file);
    Database database = new Database(file);
    database.format();
    database.transaction(
        () -> {
          Stream.of(
                  TABLES,
                  Eraser.TABLES,
                  EventRuns.TABLES,
                  HistoryWriter.TABLES,
                  NameIndex.TABLES,
                  NotableEvents.TABLES,
                  RequestKeys.TABLES,
                  TextIndex.TABLES)
              .flatMap(List::stream)
              .forEach(database::execute);
          database.execute("INSERT INTO source VALUES (?, ?)", identity, partitions);
        });
    return new StoreWriter(database);
  }

  public Map<Integer, RecordMark> marks() {
    return database
        .list(
            row -> Map.entry(row.getInt(1), new RecordMark(row.getLong(2), row.getLong(3))),
            "SELECT part, last, checksum FROM marks")
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public HistoryWriter history() {
    return history;
  }

  WorkLeft write(List<Batch> batches) {
    Changes changes = new Changes();
    Map<Integer, RecordMark> marks = new HashMap<>();
    for (Batch batch : batches) {
      batch
          .changes()
          .forEach(change -> changes.add(change.before(), change.after(), change.events()));
      marks.putAll(batch.marks());
    }
    List<Change> net = changes.all();
    database.transaction(
        () -> {
          batches.forEach(batch -> batch.notableEvents().forEach(notable::add));
          net.forEach(this::save);
          marks.forEach(this::mark);
        });
    return new WorkLeft(
        net.stream().anyMatch(change -> change.deletedAt().isPresent()),
        net.stream().anyMatch(change -> lastText(change.events()) > 0));
  }

  void index(List<Passages> sessions) {
    database.transaction(() -> index.add(sessions));
  }

  /** Stores none of a session's events up to a deletion that the log is known to hold. */
  public void expectDeletion(SessionId session, long seq) {
    database.transaction(() -> eraser.hide(session, seq));
  }

  /** Begins a partition at a snapshot, below which no event is kept. */
  public void seed(int partition, PartitionSnapshot snapshot) {
    database.transaction(
        () -> {
          snapshot.sessions().values().forEach(session -> seed(session, session.span().lastSeq()));
          mark(partition, new RecordMark(snapshot.offset() - 1, 0));
        });
  }

  /** Begins a partition at a cut of the store's own copy of the history topic. */
  public void seed(int partition, Cut cut) {
    SealedHistory sealed = history.read();
    boolean hasExpiry = sealed.expiredBelow(partition) > 0;
    database.transaction(
        () -> {
          for (SessionId id : sealed.sessionsOf(partition)) {
            sealed
                .stateAt(id, cut)
                .map(SealedHistory.State::session)
                .ifPresent(session -> seed(session, hiddenAtStart(session, hasExpiry)));
          }
          mark(partition, new RecordMark(cut.offset() - 1, cut.checksum()));
        });
  }

  /**
   * The sessions that have events which are no longer kept, or were deleted below those that are.
   *
   * @param start the oldest offset that Kafka has of a partition
   */
  List<SessionId> reachingBelow(IntToLongFunction start) {
    long[] keptFrom =
        IntStream.range(0, partitions).mapToLong(partition -> keptFrom(partition, start)).toArray();
    List<SessionId> found = new ArrayList<>();
    database.visit(
        row -> {
          if (row.getLong(3) < keptFrom[row.getInt(2)]) {
            found.add(new SessionId(row.getString(1)));
          }
          return true;
        },
        """
        SELECT id, part, iif(state IS NULL, last, coalesce(
          (SELECT up_to FROM stretches WHERE session = id AND up_to > trimmed ORDER BY up_to LIMIT 1),
          (SELECT first FROM runs WHERE session = id AND runs.last > trimmed ORDER BY runs.last LIMIT 1), ?))
        FROM sessions JOIN spans USING (id)
        """,
        Long.MAX_VALUE);
    return found;
  }

  /** Hides the session's events that are no longer kept, and forgets it if it is long gone. */
  void trim(SessionId session, IntToLongFunction start, Instant now) {
    int partition = Topics.partitionOf(session, partitions);
    long keptFrom = keptFrom(partition, start);
    List<Long> lastTrimmed = new ArrayList<>();
    runs.backwards(
        session,
        history.read().sealedBelow(partition),
        -1,
        keptFrom,
        event -> !lastTrimmed.add(event.seq()));
    lastTrimmed.addAll(
        database.list(
            row -> row.getLong(1),
            "SELECT up_to FROM stretches WHERE session = ? AND up_to < ? ORDER BY up_to DESC LIMIT 1",
            session.value(),
            keptFrom));
    long hidden = runs.oldestCursor(session);
    database.transaction(
        () -> {
          lastTrimmed.stream()
              .filter(seq -> seq > hidden)
              .forEach(seq -> eraser.hide(session, seq));
          if (isForgettable(session, keptFrom, now)) {
            database.execute("DELETE FROM sessions WHERE id = ?", session.value());
            database.execute("DELETE FROM spans WHERE id = ?", session.value());
            database.execute("DELETE FROM spend WHERE session = ?", session.value());
            database.execute("DELETE FROM requests WHERE session = ?", session.value());
          }
        });
  }

  /** Returns false if a reader still needs the journal. */
  boolean emptyJournal() {
    return eraser.emptyJournal();
  }

  /** Erases a little of what is hidden. */
  Eraser.Progress eraseSome() {
    return eraser.step();
  }

  @Override
  public void close() {
    database.close();
  }

  /** Only age trims Kafka past the latest cut, and all that is sealed is then older still. */
  private long keptFrom(int partition, IntToLongFunction start) {
    SealedHistory sealed = history.read();
    long kafka = start.applyAsLong(partition);
    return kafka > sealed.latestCut(partition).map(Cut::offset).orElse(0L)
        ? kafka
        : sealed.expiredBelow(partition);
  }

  private void seed(Session session, long hidden) {
    save(new Change(null, session, List.of()));
    database.execute("UPDATE spans SET text_seq = last WHERE id = ?", session.id().value());
    if (hidden > 0) {
      eraser.hide(session.id(), hidden);
    }
  }

  /** The oldest cursor of a session that a snapshot has. */
  private long hiddenAtStart(Session session, boolean hasExpiry) {
    Session.Span span = session.span();
    if (session.phase() == Session.Phase.DELETED) {
      return span.lastSeq();
    }
    StretchName first = history.read().firstStretchOf(session.id()).orElse(null);
    if (first == null) {
      return hasExpiry ? span.lastSeq() : 0;
    }
    // The id was a deleted session's before.
    boolean isReused = first.first() < span.firstSeq();
    return isReused ? span.firstSeq() - 1 : hasExpiry ? first.after() : 0;
  }

  /** The seq of the last of the events that the search index must read, or 0. */
  private static long lastText(List<PublishedEvent> events) {
    for (PublishedEvent event : Lists.reverse(events)) {
      if (Passages.matters(event.type())) {
        return event.seq();
      }
    }
    return 0;
  }

  private void mark(int partition, RecordMark mark) {
    database.execute(
        "REPLACE INTO marks VALUES (?, ?, ?)", partition, mark.offset(), mark.checksum());
  }

  private static void delete(Path file) {
    try {
      for (String suffix : List.of("", "-wal", "-shm")) {
        Files.deleteIfExists(Path.of(file + suffix));
      }
      Files.deleteIfExists(Database.damageMarkOf(file));
    } catch (IOException e) {
      throw Disk.failure("replace", file, e);
    }
  }

  /**
   * Deleted below the log's start, erased, and past the time in which a request may be repeated.
   */
  private boolean isForgettable(SessionId session, long start, Instant now) {
    return database
        .number(
            "SELECT 1 FROM sessions JOIN spans USING (id) WHERE id = ? AND state IS NULL AND last < ? AND updated_at < ? AND id NOT IN (SELECT session FROM unwanted)",
            session.value(),
            start,
            now.minus(Requests.WINDOW).toEpochMilli())
        .isPresent();
  }

  private void save(Change change) {
    Session session = change.after();
    Session.Span span = session.span();
    OptionalLong deletedAt = change.deletedAt();
    if (deletedAt.isPresent()) {
      eraser.hide(session.id(), deletedAt.getAsLong());
    }
    int partition = Topics.partitionOf(session.id(), partitions);
    long hidden =
        database
            .number(
                "INSERT INTO spans (id, last, updated_at, part, text_seq) VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET last = ?2, updated_at = ?3, part = ?4, text_seq = max(text_seq, ?5) RETURNING trimmed",
                session.id().value(),
                span.lastSeq(),
                span.updatedAt().toEpochMilli(),
                partition,
                lastText(change.events()))
            .orElseThrow();
    runs.append(
        session.id(),
        partition,
        change.events().stream().filter(event -> event.seq() > hidden).toList());
    if (change.altersState()) {
      database.execute(
          "REPLACE INTO sessions VALUES ((SELECT number FROM sessions WHERE id = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          session.id().value(),
          span.createdAt().toEpochMilli(),
          session.settings().agent(),
          session.settings().title(),
          Json.text(session.settings().labels()),
          session.phase() == Session.Phase.DELETED ? null : SessionState.of(session).toString(),
          Change.isActive(session),
          session.by(),
          session.settings().project(),
          Json.bytes(session.withRequests(List.of())));
      RequestKeys.update(database, change);
      NameIndex.update(database, change);
      saveSpending(change);
      saveReaders(change);
    }
  }

  private void saveReaders(Change change) {
    Session session = change.after();
    boolean deleted = session.phase() == Session.Phase.DELETED;
    if (deleted
        || change.before() == null
        || !change.before().sharedWith().equals(session.sharedWith())) {
      database.execute("DELETE FROM readers WHERE session = ?", session.id().value());
      for (String user : deleted ? Set.<String>of() : session.sharedWith().keySet()) {
        database.execute("INSERT INTO readers VALUES (?, ?)", session.id().value(), user);
      }
    }
  }

  private void saveSpending(Change change) {
    String id = change.after().id().value();
    List<Spend> lines = change.after().spending();
    if (change.before() == null || !change.before().spending().equals(lines)) {
      database.execute("DELETE FROM spend WHERE session = ?", id);
      lines.forEach(
          line ->
              database.execute(
                  "INSERT INTO spend VALUES (?, ?, ?, ?, ?)",
                  id,
                  line.day(),
                  line.agent(),
                  change.after().settings().team(),
                  Json.bytes(line)));
    }
  }
}
