package dev.drover.platform.log;

import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.kafka.BulkWrite;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.Topics;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads and writes partition snapshots in their topic. A snapshot's keys hold its offset, and every
 * writer computes the same values, so two writers at once are harmless. Its last record marks it as
 * whole.
 */
public final class Snapshots {
  private static final int FORMAT = 3;

  /** Of a snapshot that the second fold can go on from. */
  private static final int SECOND_FORMAT = 2;

  /** Partition, offset, and for a session's record its id and the number of any further part. */
  private static final Pattern KEY =
      Pattern.compile("(\\d{1,9})/(\\d{1,18})(?:/([\\w-]+)(?:/\\d+)?)?");

  private record SessionRecord(int v, Session session) {}

  private record EndMarker(int v, int partitions, int sessions) {}

  private final Cluster cluster;
  private final TopicPartition log;
  private final int partitions;
  private final TopicPartition topic;

  /** For one of the {@code partitions} of the events topic. */
  public Snapshots(Cluster cluster, TopicPartition log, int partitions) {
    this.cluster = cluster;
    this.log = log;
    this.partitions = partitions;
    this.topic = new TopicPartition(cluster.topics().snapshots(), 0);
  }

  /** The snapshot from which all that the log still has can be folded. */
  public PartitionSnapshot oldest() {
    long start = PartitionScan.startOf(cluster, log);
    if (start == 0) {
      return PartitionSnapshot.START;
    }
    return records().tailMap(start).entrySet().stream()
        .flatMap(snapshot -> decode(snapshot.getKey(), snapshot.getValue()).stream())
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.LOG_TRUNCATED.exception(
                    "%s begins at offset %d, and %s has no snapshot for that. Restore both topics, or choose a new kafka.prefix."
                        .formatted(log, start, topic.topic())));
  }

  void write(PartitionSnapshot snapshot, Sender sender) {
    String prefix = log.partition() + "/" + snapshot.offset();
    int format =
        snapshot.sessions().values().stream().anyMatch(Session::needsThirdFold)
            ? FORMAT
            : SECOND_FORMAT;
    BulkWrite write = new BulkWrite(cluster, sender, topic);
    for (Session session : snapshot.sessions().values()) {
      byte[] json = Json.bytes(new SessionRecord(format, session));
      for (int from = 0; from < json.length; from += Topics.MAX_RECORD_BYTES) {
        String part = from == 0 ? "" : "/%04d".formatted(from / Topics.MAX_RECORD_BYTES);
        byte[] slice =
            Arrays.copyOfRange(json, from, Math.min(json.length, from + Topics.MAX_RECORD_BYTES));
        write.add(prefix + "/" + session.id() + part, slice);
      }
    }
    write.confirm();
    write.add(prefix, Json.bytes(new EndMarker(format, partitions, snapshot.sessions().size())));
    write.confirm();
  }

  void deleteBelow(long offset, Sender sender) {
    BulkWrite write = new BulkWrite(cluster, sender, topic);
    records().headMap(offset).values().stream()
        .flatMap(snapshot -> snapshot.keySet().stream())
        .forEach(key -> write.add(key, null));
    write.confirm();
  }

  /** This partition's records, by their snapshot's offset and then by key. */
  private SortedMap<Long, SortedMap<String, byte[]>> records() {
    SortedMap<Long, SortedMap<String, byte[]>> snapshots = new TreeMap<>();
    PartitionScan.read(
        cluster,
        topic,
        PartitionScan.startOf(cluster, topic),
        PartitionScan.endOf(cluster, topic),
        record -> {
          Matcher key = KEY.matcher(String.valueOf(record.key()));
          if (key.matches() && Integer.parseInt(key.group(1)) == log.partition()) {
            snapshots
                .computeIfAbsent(Long.parseLong(key.group(2)), offset -> new TreeMap<>())
                .compute(record.key(), (same, old) -> record.value());
          }
        });
    return snapshots;
  }

  /** Empty if the snapshot is not whole: still being written, or being deleted. */
  private Optional<PartitionSnapshot> decode(long offset, SortedMap<String, byte[]> records) {
    byte[] markerJson = records.remove(log.partition() + "/" + offset);
    if (markerJson == null) {
      return Optional.empty();
    }
    EndMarker marker = Json.read(markerJson, EndMarker.class);
    if (marker.v() > FORMAT) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "The log was trimmed by a later release of Drover. Upgrade this one.");
    }
    if (marker.partitions() != partitions) {
      throw Topics.repartitioned(log.topic(), marker.partitions(), partitions);
    }
    Map<String, ByteArrayOutputStream> joined = new HashMap<>();
    records.forEach(
        (key, slice) ->
            joined
                .computeIfAbsent(key.split("/", -1)[2], id -> new ByteArrayOutputStream())
                .writeBytes(slice));
    return joined.size() != marker.sessions()
        ? Optional.empty()
        : Optional.of(
            new PartitionSnapshot(
                offset,
                joined.values().stream()
                    .map(json -> Json.read(json.toByteArray(), SessionRecord.class).session())
                    .collect(Collectors.toMap(Session::id, session -> session))));
  }
}
