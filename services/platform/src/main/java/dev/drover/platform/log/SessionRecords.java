package dev.drover.platform.log;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.SealedSession;
import dev.drover.platform.history.Stretch;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.history.Stretches;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Topics;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads one session's records, with their verdicts: the sealed ones from the blob store, and the
 * rest by scanning the session's partition from its latest cut. Every method blocks.
 */
public final class SessionRecords {

  /** What takes the records. */
  public interface Reader {
    /** The first records are no longer kept, and this is the session after them. */
    default void beginAt(Session state) {}

    /** A stretch that is not wanted may be left out. */
    default boolean wants(StretchName stretch) {
      return true;
    }

    void accept(LogRecord record);
  }

  private final Cluster cluster;
  private final @Nullable ObjectStore blobs;
  private final SessionId id;
  private final int partitions;
  private final TopicPartition partition;

  /** With no blob store, only what Kafka has is read. */
  public SessionRecords(Cluster cluster, @Nullable ObjectStore blobs, SessionId id) {
    this.cluster = cluster;
    this.blobs = blobs;
    this.id = id;
    String topic = cluster.topics().events();
    partitions =
        cluster
            .find(topic)
            .orElseThrow(
                () ->
                    ErrorCode.TOPIC_MISSING.exception(
                        "Kafka has no topic " + topic + ". Check --kafka and kafka.prefix."))
            .partitions()
            .size();
    partition = new TopicPartition(topic, Topics.partitionOf(id, partitions));
  }

  public TopicPartition partition() {
    return partition;
  }

  /** From an offset, up to what was the end of the log when it began to read Kafka. */
  public void read(long from, Reader reader) {
    // Before the history, as a trim follows the cut that allows it.
    long start = PartitionScan.startOf(cluster, partition);
    Stretches stretches = stretches(start > from);
    SealedSession sealed =
        stretches == null
            ? null
            : SealedSession.read(cluster, partition.partition(), stretches.storeId(), id)
                .orElse(null);
    if (stretches == null || sealed == null || sealed.cut() < start) {
      PartitionSnapshot snapshot = snapshotFor(from);
      Optional.ofNullable(snapshot.sessions().get(id)).ifPresent(reader::beginAt);
      scan(Math.max(from, snapshot.offset()), snapshot.sessions().get(id), reader::accept);
    } else {
      readSealed(stretches, sealed, from, reader);
    }
  }

  /** Null if no history can be read, so that Kafka's records must do. */
  private @Nullable Stretches stretches(boolean isTrimmed) {
    if (blobs == null || cluster.findOptional(cluster.topics().history()).isEmpty()) {
      return null;
    }
    try {
      return new Stretches(
          blobs, BlobStoreId.readFrom(blobs).orElseThrow(() -> BlobStoreId.missingFrom(blobs)));
    } catch (DroverException away) {
      if (isTrimmed) {
        throw away;
      }
      return null;
    }
  }

  private void readSealed(Stretches stretches, SealedSession sealed, long from, Reader reader) {
    List<StretchName> names =
        sealed.stretches().stream().filter(name -> name.last() >= from).toList();
    Session atCut = sealed.state();
    checkNoGap(sealed);
    if (names.isEmpty() && atCut != null && from < sealed.cut()) {
      reader.beginAt(atCut);
    }
    for (StretchName name : names) {
      boolean isLateStart = name.equals(names.get(0)) && name.first() > from && name.after() > 0;
      if (!isLateStart && !reader.wants(name)) {
        continue;
      }
      Stretch stretch;
      try {
        stretch = stretches.read(id, name);
      } catch (DroverException unreadable) {
        boolean isDeleted = atCut != null && atCut.phase() == Session.Phase.DELETED;
        PartitionSnapshot snapshot = snapshotFor(from);
        if (snapshot.offset() > name.first() && !isDeleted) {
          throw unreadable;
        }
        scanInPlaceOf(
            name, isLateStart || snapshot.offset() > name.first(), from, snapshot, reader);
        return;
      }
      if (isLateStart) {
        reader.beginAt(requireNonNull(stretch.before()));
      }
      stretch.records().stream().filter(record -> record.seq() >= from).forEach(reader::accept);
    }
    scan(Math.max(from, sealed.cut()), atCut, reader::accept);
  }

  private void checkNoGap(SealedSession sealed) {
    long covered = 0;
    boolean mayBeExpired = sealed.expiredBelow() > 0;
    for (StretchName name : sealed.stretches()) {
      if (name.after() > covered && !mayBeExpired) {
        throw Stretches.gap(id, covered, name.after());
      }
      covered = name.upTo();
      mayBeExpired = false;
    }
    Session state = sealed.state();
    if (state != null && state.span().lastSeq() > Math.max(covered, sealed.expiredBelow())) {
      throw Stretches.gap(id, covered, state.span().lastSeq());
    }
  }

  /** Kafka may still have a stretch's records, as it has those of a deleted session. */
  private void scanInPlaceOf(
      StretchName name, boolean isLateStart, long from, PartitionSnapshot snapshot, Reader reader) {
    Session state = snapshot.sessions().get(id);
    if (isLateStart && state != null) {
      reader.beginAt(state);
    }
    scan(
        Math.max(from, snapshot.offset()),
        state,
        record -> {
          if (isLateStart || record.seq() >= name.first()) {
            reader.accept(record);
          }
        });
  }

  private PartitionSnapshot snapshotFor(long from) {
    return from < PartitionScan.startOf(cluster, partition)
        ? new Snapshots(cluster, partition, partitions).oldest()
        : PartitionSnapshot.START;
  }

  private void scan(long from, @Nullable Session state, Consumer<LogRecord> receiver) {
    LogFolder folder = new LogFolder(partitions, same -> Optional.ofNullable(state));
    PartitionScan.read(
        cluster,
        partition,
        from,
        PartitionScan.endOf(cluster, partition),
        record -> {
          if (id.value().equals(record.key())) {
            receiver.accept(folder.judgeToKeep(record));
          }
        });
  }
}
