package dev.drover.gateway.history;

import dev.drover.gateway.store.NotableEvent;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventTypes;
import dev.drover.model.session.Session;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.Stretch;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.log.FactHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A stretch that is being filled. */
final class OpenStretch {
  /** What a record takes in memory besides its value. */
  private static final int OVERHEAD_BYTES = 64;

  /** A stretch that is ready to be stored. */
  record Closed(SessionId session, StretchName name, Stretch.Encoded encoded) {}

  private final @Nullable Session before;
  private final boolean isFirstOfSegment;
  private final List<LogRecord> records = new ArrayList<>();
  private final Set<String> types = new TreeSet<>();
  private String latestType = "";
  private int bytes;
  private int rejected;
  private long lastNotable;
  private @Nullable CheckpointId checkpoint;

  OpenStretch(@Nullable Session before, boolean isFirstOfSegment) {
    this.before = before;
    this.isFirstOfSegment = isFirstOfSegment;
  }

  static int weightOf(LogRecord record) {
    return record.value().length + OVERHEAD_BYTES;
  }

  int weight() {
    return bytes;
  }

  void add(LogRecord record) {
    records.add(record);
    bytes += weightOf(record);
    if (!record.isAccepted()) {
      rejected++;
    } else if (!record.type().equals(latestType)) {
      latestType = record.type();
      types.add(EventTypes.all().containsKey(latestType) ? latestType : StretchName.UNKNOWN_TYPE);
    }
  }

  /** Notes what readers will look for in an accepted event. */
  void note(int partition, long seq, Event event, Session after) {
    if (NotableEvent.orNone(partition, seq, event, after, reportedByTheReplica -> {}).isPresent()) {
      lastNotable = seq;
    }
    if (checkpoint == null) {
      checkpoint = Checkpoints.namedBy(event.data()).findFirst().orElse(null);
    }
  }

  Closed close(Session after) {
    // Only a reader that folds the stretch, or begins at it, needs the state.
    boolean needsState = isFirstOfSegment || !types.stream().allMatch(FactHeader::isInformative);
    Stretch.Encoded encoded =
        new Stretch(before != null && needsState ? before.withRequests(List.of()) : null, records)
            .encode();
    StretchName name =
        new StretchName(
            encoded.hash(),
            records.get(0).seq(),
            records.get(records.size() - 1).seq(),
            before == null ? 0 : before.span().lastSeq(),
            after.span().lastSeq(),
            encoded.bytes().length,
            List.copyOf(types),
            rejected,
            lastNotable,
            checkpoint);
    return new Closed(after.id(), name, encoded);
  }
}
