package dev.drover.gateway.history;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.log.LogHeader;
import dev.drover.gateway.store.RecordMark;
import dev.drover.model.SessionId;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Session;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.log.LogFolder;
import dev.drover.platform.log.SessionFolder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Folds a partition's records from one cut to the next, and divides them into stretches. Where a
 * stretch or the segment ends follows from the records alone, so two sealers make the same objects.
 * These bounds are part of the stored format.
 */
final class Segment {
  private static final int STRETCH_BYTES = 2 << 20;

  /** Past this, all open stretches end, which bounds a sealer's memory. */
  private static final int OPEN_BYTES = 32 << 20;

  /**
   * Where no record asks for a cut, as in an earlier release's log, cuts are this far apart on
   * average.
   */
  private static final int MEAN_UNASKED_BYTES = 256 << 20;

  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private final LogFolder folder;
  private final Consumer<OpenStretch.Closed> onClosed;
  private final Map<SessionFolder, OpenStretch> open = new LinkedHashMap<>();
  private final Map<SessionId, List<StretchName>> names = new LinkedHashMap<>();
  private @Nullable ConsumerRecord<String, byte[]> last;
  private long openBytes;
  private long recordBytes;
  private long earliestMillis = -1;
  private long latestMillis = -1;

  /** {@code earlier} gives a session as it was at the segment's start. */
  Segment(
      int partitions,
      Function<SessionId, Optional<Session>> earlier,
      Consumer<OpenStretch.Closed> onClosed) {
    this.folder = new LogFolder(partitions, earlier);
    this.onClosed = onClosed;
  }

  /** A segment expires whole, so it never reaches into another day. */
  boolean endsBefore(ConsumerRecord<String, byte[]> record) {
    return latestMillis >= 0
        && record.key() != null
        && record.timestamp() / DAY_MILLIS > latestMillis / DAY_MILLIS;
  }

  static boolean endsWith(ConsumerRecord<String, byte[]> record) {
    long size = record.value() == null ? 0 : record.value().length;
    // The offset's hash stands in for a coin that every sealer would toss alike.
    long toss = (record.offset() + 1) * 0x9e3779b97f4a7c15L;
    return LogHeader.asksForCut(record) || (toss >>> 32) % MEAN_UNASKED_BYTES < size;
  }

  void add(ConsumerRecord<String, byte[]> record) {
    last = record;
    SessionFolder session = folder.sessionOf(record);
    if (session == null) {
      return;
    }
    earliestMillis =
        latestMillis < 0 ? record.timestamp() : Math.min(earliestMillis, record.timestamp());
    latestMillis = Math.max(latestMillis, record.timestamp());
    OpenStretch stretch = open.get(session);
    boolean isNew = stretch == null;
    if (stretch == null) {
      stretch = new OpenStretch(session.state(), !names.containsKey(session.id()));
    }
    LogRecord judged = judge(record, stretch);
    recordBytes += judged.value().length;
    // With no session, nothing would ever erase the record.
    if (isNew && session.state() == null) {
      return;
    }
    open.putIfAbsent(session, stretch);
    stretch.add(judged);
    openBytes += OpenStretch.weightOf(judged);
    if (stretch.weight() >= STRETCH_BYTES) {
      close(session);
    } else if (openBytes >= OPEN_BYTES) {
      closeAll();
    }
  }

  /** Ends every open stretch. */
  void closeAll() {
    List.copyOf(open.keySet()).forEach(this::close);
  }

  /** The cut that follows the last record. */
  Cut cut(long since, Instant now) {
    RecordMark mark = RecordMark.of(requireNonNull(last));
    return new Cut(
        HistoryRecord.FORMAT,
        mark.offset() + 1,
        since,
        mark.checksum(),
        earliestMillis,
        latestMillis,
        recordBytes,
        now);
  }

  Map<SessionId, List<StretchName>> names() {
    return names;
  }

  List<Session> changed() {
    return folder.changed();
  }

  private LogRecord judge(ConsumerRecord<String, byte[]> record, OpenStretch stretch) {
    LogFolder.Judgement judgement;
    try {
      judgement = folder.judge(record);
    } catch (MalformedJsonException e) {
      return LogFolder.malformed(record);
    }
    if (judgement.rejection() == null && judgement.event() != null) {
      stretch.note(
          record.partition(),
          record.offset(),
          judgement.event(),
          requireNonNull(judgement.session().state()));
    }
    return judgement.applyTo(record);
  }

  private void close(SessionFolder session) {
    OpenStretch stretch = requireNonNull(open.remove(session));
    openBytes -= stretch.weight();
    OpenStretch.Closed closed = stretch.close(requireNonNull(session.state()));
    names.computeIfAbsent(session.id(), id -> new ArrayList<>()).add(closed.name());
    onClosed.accept(closed);
  }
}
