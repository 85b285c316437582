package dev.drover.gateway.store;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.history.Stretches;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * One session's events that are kept: from stretches below its partition's latest cut, and from the
 * store's runs after it. A new cut can move events from the runs to a stretch at any time.
 */
final class SessionEvents implements EventScans {
  private static final int NAMES_AT_ONCE = 32;
  private static final String NAMES =
      "SELECT json FROM stretches WHERE session = ? AND cut <= ? AND ";

  /** The session's events up to {@code hidden} are trimmed or deleted. */
  private record Bounds(long hidden, long sealedBelow) {}

  private final Database database;
  private final EventRuns runs;
  private final StretchCache.Source stretches;
  private final SessionId session;

  SessionEvents(Database database, StretchCache.Source stretches, SessionId session) {
    this.database = database;
    this.runs = new EventRuns(database);
    this.stretches = stretches;
    this.session = session;
  }

  @Override
  public void forwards(
      long after, long before, Predicate<String> types, Predicate<PublishedEvent> visitor) {
    long cursor = after;
    while (true) {
      Bounds bounds = bounds();
      cursor = Math.max(cursor, bounds.hidden());
      List<StretchName> names = sealedAfter(cursor, bounds);
      if (names.isEmpty()) {
        long from = Math.max(cursor, bounds.sealedBelow() - 1);
        if (runs.forwards(session, bounds.sealedBelow(), from, before, onlyOf(types, visitor))
            || bounds().sealedBelow() == bounds.sealedBelow()) {
          return;
        }
      }
      for (StretchName name : names) {
        if (name.after() > cursor) {
          throwUnlessHidden(name.after(), Stretches.gap(session, cursor, name.after()));
        }
        if (name.first() >= before
            || (name.mayHold(types)
                && !EventRuns.visitForwards(
                    eventsOf(name), cursor, before, onlyOf(types, visitor)))) {
          return;
        }
        cursor = name.upTo();
      }
    }
  }

  @Override
  public void backwards(
      long after, long before, Predicate<String> types, Predicate<PublishedEvent> visitor) {
    AtomicBoolean wantsMore = new AtomicBoolean(true);
    Predicate<PublishedEvent> noting =
        onlyOf(
            types,
            event -> {
              wantsMore.set(visitor.test(event));
              return wantsMore.get();
            });
    Bounds bounds = bounds();
    while (!runs.backwards(
        session, bounds.sealedBelow(), Math.max(after, bounds.sealedBelow() - 1), before, noting)) {
      Bounds later = bounds();
      if (later.sealedBelow() == bounds.sealedBelow()) {
        break;
      }
      bounds = later;
    }
    if (wantsMore.get()) {
      sealedBackwards(Math.max(after, bounds.hidden()), before, bounds, types, noting);
    }
  }

  /** The first checkpoint that the session's events name. */
  Optional<CheckpointId> oldestCheckpoint() {
    Bounds bounds = bounds();
    return database
        .list(
            SealedHistory::nameOf,
            NAMES
                + "up_to > ? AND CAST(json AS TEXT) ->> 'checkpoint' IS NOT NULL ORDER BY up_to, last LIMIT 1",
            session.value(),
            bounds.sealedBelow(),
            bounds.hidden())
        .stream()
        .findAny()
        .map(StretchName::checkpoint)
        .or(() -> firstCheckpoint(id -> true));
  }

  Optional<CheckpointId> firstCheckpoint(Predicate<CheckpointId> wanted) {
    List<CheckpointId> found = new ArrayList<>();
    forwards(
        -1,
        Long.MAX_VALUE,
        Checkpoints.NAMING_EVENTS::contains,
        event -> {
          Checkpoints.namedBy(event.entry().data())
              .filter(wanted)
              .findFirst()
              .ifPresent(found::add);
          return found.isEmpty();
        });
    return found.stream().findAny();
  }

  /** Throws a {@link DroverException} if it cannot be read. */
  StretchCache.Unpacked unpack(StretchName name) {
    String blobStore = new SealedHistory(database).source().orElseThrow().blobStore();
    return stretches.get(blobStore, session, name);
  }

  private void sealedBackwards(
      long after,
      long before,
      Bounds bounds,
      Predicate<String> types,
      Predicate<PublishedEvent> visitor) {
    // The first stretch that ends at or past the cursor is the last that can hold an event below
    // it.
    long upTo =
        database
            .number(
                "SELECT up_to FROM stretches WHERE session = ? AND cut <= ? AND up_to >= ? ORDER BY up_to LIMIT 1",
                session.value(),
                bounds.sealedBelow(),
                before)
            .orElse(Long.MAX_VALUE);
    while (upTo > after) {
      List<StretchName> names =
          database.list(
              SealedHistory::nameOf,
              NAMES
                  + "up_to <= ? AND up_to > ? AND up_to >= first ORDER BY up_to DESC LIMIT "
                  + NAMES_AT_ONCE,
              session.value(),
              bounds.sealedBelow(),
              upTo,
              after);
      if (names.isEmpty()) {
        if (upTo != Long.MAX_VALUE && upTo > 0) {
          throwUnlessHidden(upTo, Stretches.gap(session, Math.max(0, after), upTo));
        }
        return;
      }
      for (StretchName name : names) {
        if (upTo != Long.MAX_VALUE && name.upTo() < upTo) {
          throwUnlessHidden(upTo, Stretches.gap(session, name.upTo(), upTo));
        }
        if (name.mayHold(types)
            && !EventRuns.visitBackwards(
                eventsOf(name),
                after,
                Math.min(before, upTo == Long.MAX_VALUE ? upTo : upTo + 1),
                visitor)) {
          return;
        }
        upTo = name.after();
      }
    }
  }

  private List<StretchName> sealedAfter(long cursor, Bounds bounds) {
    return cursor >= bounds.sealedBelow() - 1
        ? List.of()
        : database.list(
            SealedHistory::nameOf,
            NAMES + "up_to > ? AND up_to >= first ORDER BY up_to LIMIT " + NAMES_AT_ONCE,
            session.value(),
            bounds.sealedBelow(),
            cursor);
  }

  private List<LogRecord> eventsOf(StretchName name) {
    try {
      return unpack(name).events;
    } catch (DroverException unreadable) {
      throwUnlessHidden(name.upTo(), unreadable);
      return List.of();
    }
  }

  /** Events that have been trimmed or deleted in the meantime are not missing. */
  private void throwUnlessHidden(long seq, DroverException missing) {
    if (bounds().hidden() < seq) {
      throw missing;
    }
  }

  private Bounds bounds() {
    return database
        .list(
            row -> new Bounds(row.getLong(1), row.getLong(2)),
            "SELECT trimmed, "
                + SealedHistory.SEALED_BELOW.formatted("spans.part")
                + " FROM spans WHERE id = ?",
            session.value())
        .stream()
        .findAny()
        .orElse(new Bounds(0, 0));
  }

  private static Predicate<PublishedEvent> onlyOf(
      Predicate<String> types, Predicate<PublishedEvent> visitor) {
    return event -> !types.test(event.type()) || visitor.test(event);
  }
}
