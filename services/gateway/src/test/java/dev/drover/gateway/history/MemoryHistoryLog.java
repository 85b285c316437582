package dev.drover.gateway.history;

import dev.drover.gateway.log.LogHeader;
import dev.drover.gateway.store.SealedHistory;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.DiskReserve;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.SealedSession;
import dev.drover.platform.history.Stretches;
import dev.drover.platform.log.FactHeader;
import dev.drover.platform.log.LogFolder;
import dev.drover.platform.log.PartitionSnapshot;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * One partition of events and of history, with no broker. The history topic is always compacted.
 */
public class MemoryHistoryLog implements HistoryLog {
  public final MemoryBlobs blobs = new MemoryBlobs();
  public final Stretches stretches = new Stretches(blobs, MemoryBlobs.ID);
  public final Map<HistoryKey, HistoryRecord> topic = new LinkedHashMap<>();

  /** By offset. Those below the start stay, for a test to compare with. */
  public final List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();

  private PartitionSnapshot snapshot = new PartitionSnapshot(0, Map.of());

  public MemoryHistoryLog() {
    askForCut();
  }

  /** As a worker would. */
  public ConsumerRecord<String, byte[]> append(Event event) {
    byte[] value = EventCodec.encode(event);
    return append(
        event.session().value(), value, event.time().toEpochMilli(), FactHeader.of(event, value));
  }

  public ConsumerRecord<String, byte[]> append(
      String key, byte[] value, long millis, List<Header> headers) {
    records.add(
        new ConsumerRecord<>(
            "events",
            0,
            records.size(),
            millis,
            TimestampType.CREATE_TIME,
            -1,
            value.length,
            key,
            value,
            new RecordHeaders(headers),
            Optional.empty()));
    return records.get(records.size() - 1);
  }

  /** Returns the cut. */
  public final long askForCut() {
    return append(null, Json.bytes(new LogHeader(1, "log.opened", 1, null)), 0, List.of()).offset()
        + 1;
  }

  public boolean seal(long cut) {
    StretchUploader uploader =
        new StretchUploader(stretches, new DiskReserve(0, () -> Long.MAX_VALUE), Runnable::run);
    return Sealer.seal(this, uploader, 0, cut, InstantSource.fixed(Instant.EPOCH), () -> true);
  }

  /** Leaves a snapshot, as every trim does. */
  public void trimBelow(long offset) {
    if (offset > snapshot.offset()) {
      snapshot = new PartitionSnapshot(offset, foldBelow(offset));
    }
  }

  /** From the first record that there ever was. */
  public Map<SessionId, Session> foldBelow(long offset) {
    LogFolder folder = new LogFolder(1, id -> Optional.empty());
    records.stream()
        .limit(offset)
        .filter(record -> record.key() != null)
        .forEach(folder::judgeToKeep);
    return folder.changed().stream().collect(Collectors.toMap(Session::id, session -> session));
  }

  public Optional<SealedSession> sealed(SessionId session) {
    return SealedSession.of(
        topic.values().stream()
            .filter(
                record -> record.key().session() == null || session.equals(record.key().session()))
            .toList());
  }

  @Override
  public int partitions() {
    return 1;
  }

  @Override
  public long start(int partition) {
    return snapshot.offset();
  }

  @Override
  public PartitionSnapshot snapshotAtStart(int partition) {
    return snapshot;
  }

  @Override
  public void scan(
      int partition, long from, long below, Consumer<ConsumerRecord<String, byte[]>> receiver) {
    for (long offset = from; offset < below; offset++) {
      if (offset < start(partition)) {
        throw ErrorCode.LOG_TRUNCATED.exception("Kafka no longer has " + offset);
      }
      receiver.accept(records.get((int) offset));
    }
  }

  @Override
  public void catchUp() {}

  @Override
  public void write(int partition, List<HistoryRecord> written) {
    written.forEach(
        record ->
            topic.compute(record.key(), (key, old) -> record.value() == null ? null : record));
  }

  @Override
  public Optional<Cut> latestCut(int partition) {
    return topic.values().stream()
        .filter(record -> record.key().kind() == HistoryKey.Kind.CUT)
        .max(Comparator.comparingLong(record -> record.key().cut()))
        .map(HistoryRecord::asCut);
  }

  @Override
  public Optional<SealedHistory.State> stateAt(SessionId session, Cut cut) {
    List<HistoryKey> keys =
        topic.keySet().stream()
            .filter(key -> key.kind() == HistoryKey.Kind.STATE && session.equals(key.session()))
            .filter(key -> key.cut() > cut.since() && key.cut() <= cut.offset())
            .toList();
    long latest = keys.stream().mapToLong(HistoryKey::cut).max().orElse(0);
    List<HistoryKey> slices =
        keys.stream()
            .filter(key -> key.cut() == latest)
            .sorted(Comparator.comparingInt(HistoryKey::slice))
            .toList();
    return slices.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new SealedHistory.State(
                HistoryRecord.stateOf(slices.stream().map(key -> topic.get(key).value()).toList()),
                slices));
  }

  @Override
  public Optional<Session> current(SessionId session) {
    return Optional.empty();
  }
}
