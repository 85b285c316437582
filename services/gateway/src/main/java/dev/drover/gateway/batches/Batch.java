package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.batches.BatchRecord.Definition;
import dev.drover.gateway.batches.BatchRecord.Obstacle;
import dev.drover.gateway.batches.BatchRecord.Page;
import dev.drover.gateway.batches.BatchRecord.Pin;
import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records of one batch, as far as this gateway has read. */
final class Batch {
  private record Stored(BatchRecord record, int bytes) {}

  private final String id;

  /** By name, in the order in which each first came. */
  private final Map<String, Stored> records = new LinkedHashMap<>();

  private long bytes;
  private boolean unreadable;
  private Instant heardAt = Instant.EPOCH;
  private @Nullable Combinations combinations;
  private @Nullable Progress progress;

  Batch(String id) {
    this.id = id;
  }

  String id() {
    return id;
  }

  /** The session whose controller runs the batch. There is no such session. */
  SessionId controlledAs() {
    return SessionId.derivedFrom(id);
  }

  void put(BatchRecord record, int size, Instant now) {
    changed(records.put(record.name(), new Stored(record, size)));
    heardAt = now;
    bytes += size;
  }

  void remove(String name) {
    changed(records.remove(name));
  }

  /** A later release has written a record of it, so this one neither runs nor erases it. */
  void markUnreadable() {
    unreadable = true;
  }

  boolean isUnreadable() {
    return unreadable;
  }

  /** Whether it has its definition and every page. One that is being stored or erased has not. */
  boolean isWhole() {
    if (combinations == null && has(Definition.NAME)) {
      List<Page> pages = all(Page.class).sorted(Comparator.comparingInt(Page::number)).toList();
      if (pages.size() == definition().pages()) {
        combinations = Combinations.of(definition().asked(), pages);
      }
    }
    return combinations != null && !unreadable;
  }

  Definition definition() {
    return (Definition) requireNonNull(records.get(Definition.NAME)).record();
  }

  /** Only of one that {@link #isWhole}. */
  Combinations combinations() {
    return requireNonNull(combinations);
  }

  /** Only of one that {@link #isWhole}. */
  Progress progress() {
    if (progress == null) {
      progress = new Progress(this);
    }
    return progress;
  }

  Optional<String> commitOf(int work) {
    return all(Pin.class).filter(pin -> pin.work() == work).findFirst().map(Pin::commit);
  }

  Optional<String> obstacle() {
    return Optional.ofNullable(records.get(Obstacle.NAME))
        .map(stored -> ((Obstacle) stored.record()).reason());
  }

  <T extends BatchRecord> Stream<T> all(Class<T> kind) {
    return records.values().stream().map(Stored::record).filter(kind::isInstance).map(kind::cast);
  }

  boolean has(String name) {
    return records.containsKey(name);
  }

  Set<String> names() {
    return Collections.unmodifiableSet(records.keySet());
  }

  /** What its records take in the topic. */
  long bytes() {
    return bytes;
  }

  /** When this gateway last read a new record of it. */
  Instant heardAt() {
    return heardAt;
  }

  private void changed(@Nullable Stored replaced) {
    progress = null;
    if (replaced != null) {
      bytes -= replaced.bytes();
      if (replaced.record() instanceof Definition || replaced.record() instanceof Page) {
        combinations = null;
      }
    }
  }
}
