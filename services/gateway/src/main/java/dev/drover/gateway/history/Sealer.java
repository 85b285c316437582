package dev.drover.gateway.history;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.store.SealedHistory;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.log.PartitionSnapshot;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Seals a partition, segment by segment: first the stretches, then their names and the sessions'
 * states, and last the cut that makes them count. It can die at any step, and can run twice at
 * once.
 */
public final class Sealer {

  private final HistoryLog log;
  private final StretchUploader uploader;
  private final int partition;

  private final InstantSource clock;
  private final BooleanSupplier isAllowed;

  /** The keys of the states that the segment began with. */
  private final Map<SessionId, List<HistoryKey>> earlierKeys = new HashMap<>();

  private @Nullable Cut latest;

  /** In place of {@link #latest}, while there is no cut that Kafka's records follow on from. */
  private @Nullable PartitionSnapshot beginning;

  private Segment segment;

  /** Another sealer or a trim is ahead, or sealing is no longer allowed. */
  private static final class GivenUp extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private Sealer(
      HistoryLog log,
      StretchUploader uploader,
      int partition,
      InstantSource clock,
      BooleanSupplier isAllowed) {
    this.log = log;
    this.uploader = uploader;
    this.partition = partition;

    this.clock = clock;
    this.isAllowed = isAllowed;
    segment = newSegment();
  }

  /**
   * Seals what lies below a cut that the log asks for.
   *
   * @param isAllowed is asked before each segment is named
   * @return false if it has given up
   */
  public static boolean seal(
      HistoryLog log,
      StretchUploader uploader,
      int partition,
      long cut,
      InstantSource clock,
      BooleanSupplier isAllowed) {
    try {
      new Sealer(log, uploader, partition, clock, isAllowed).sealBelow(cut);
      return true;
    } catch (GivenUp e) {
      // What it has stored is the other's too, or is swept.
      return false;
    }
  }

  private void sealBelow(long cut) {
    long start = log.start(partition);
    try {
      sealBetween(start, cut);
    } catch (DroverException e) {
      // A trim by age waits for no sealer. The next one begins at its snapshot.
      if (ErrorCode.LOG_TRUNCATED.matches(e) && log.start(partition) > start) {
        throw new GivenUp();
      }
      throw e;
    }
  }

  private void sealBetween(long start, long cut) {
    log.catchUp();
    latest = log.latestCut(partition).orElse(null);
    long from;
    if (latest != null && latest.offset() >= start) {
      from = latest.offset();
    } else {
      beginning = log.snapshotAtStart(partition);
      from = beginning.offset();
    }
    log.scan(partition, from, cut, this::add);
  }

  private void add(ConsumerRecord<String, byte[]> record) {
    if (segment.endsBefore(record)) {
      endSegment();
    }
    segment.add(record);
    if (Segment.endsWith(record)) {
      endSegment();
    }
  }

  private Segment newSegment() {
    return new Segment(log.partitions(), this::earlier, this::store);
  }

  private Optional<Session> earlier(SessionId session) {
    if (beginning != null) {
      return Optional.ofNullable(beginning.sessions().get(session));
    }
    Optional<SealedHistory.State> state = log.stateAt(session, requireNonNull(latest));
    state.ifPresent(found -> earlierKeys.put(session, found.keys()));
    return state.map(SealedHistory.State::session);
  }

  /** A stretch of a session that has since been deleted is named, but never stored. */
  private void store(OpenStretch.Closed stretch) {
    boolean isDeleted =
        log.current(stretch.session())
            .filter(
                now ->
                    now.phase() == Session.Phase.DELETED
                        || now.span().firstSeq() > stretch.name().last())
            .isPresent();
    if (!isDeleted) {
      uploader.add(stretch);
    }
  }

  private void endSegment() {
    segment.closeAll();
    uploader.flush();
    checkMayName();
    Cut cut =
        segment.cut(
            beginning != null ? beginning.offset() : requireNonNull(latest).since(),
            clock.instant());
    String store = uploader.storeId();
    Map<SessionId, Session> states =
        new LinkedHashMap<>(beginning == null ? Map.of() : beginning.sessions());
    segment.changed().forEach(session -> states.put(session.id(), session));
    List<HistoryRecord> contents = new ArrayList<>();
    if (beginning != null && beginning.offset() > 0) {
      contents.add(HistoryRecord.expiredBelow(store, beginning.offset()));
    }
    segment
        .names()
        .forEach(
            (session, names) ->
                contents.add(HistoryRecord.of(store, cut.offset(), session, names)));
    states.values().forEach(state -> contents.addAll(HistoryRecord.of(store, cut.offset(), state)));
    log.write(partition, contents);
    log.write(partition, List.of(HistoryRecord.of(store, cut)));
    earlierKeys.keySet().retainAll(states.keySet());
    log.write(
        partition,
        earlierKeys.values().stream().flatMap(List::stream).map(HistoryRecord::tombstone).toList());
    earlierKeys.clear();
    latest = cut;
    beginning = null;
    segment = newSegment();
  }

  private void checkMayName() {
    log.catchUp();
    // After a later cut, the states that this segment began with may have been removed.
    boolean isLatest =
        log.latestCut(partition)
            .map(Cut::offset)
            .equals(Optional.ofNullable(latest).map(Cut::offset));
    if (!isLatest || !isAllowed.getAsBoolean()) {
      throw new GivenUp();
    }
  }
}
