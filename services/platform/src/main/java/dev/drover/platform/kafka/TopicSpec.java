package dev.drover.platform.kafka;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A topic as Drover would make it.
 *
 * @param configs all of its settings, of which only {@link #essentialConfigs} are indispensable
 */
public record TopicSpec(
    String name,
    Keeping keeping,
    Partitioning partitioning,
    int partitions,
    int replicas,
    SortedMap<String, String> configs) {

  /** What Kafka must keep of a topic. */
  public enum Keeping {
    /** Every record, until Drover trims it. */
    EVERY_RECORD,
    /** The latest record of each key, for ever. */
    LATEST_OF_EACH_KEY,
    /** Only recent records, as each is read at once or sent again. */
    RECENT_RECORDS
  }

  /** How far a topic's partition count may differ from its spec. */
  public enum Partitioning {
    EXACTLY_ONE,
    AT_LEAST_THOSE_OF_EVENTS,
    ANY
  }

  static final String CLEANUP = "cleanup.policy";
  static final String RETENTION_MS = "retention.ms";
  static final String RETENTION_BYTES = "retention.bytes";
  static final String MESSAGE_BYTES = "max.message.bytes";
  static final String TIMESTAMP_TYPE = "message.timestamp.type";
  static final String MIN_IN_SYNC = "min.insync.replicas";
  static final String UNCLEAN_ELECTION = "unclean.leader.election.enable";
  static final String FLUSH = "flush.messages";
  static final String MIN_COMPACTION_LAG = "min.compaction.lag.ms";
  static final String MAX_COMPACTION_LAG = "max.compaction.lag.ms";
  static final String TOMBSTONE_RETENTION = "delete.retention.ms";

  private static final String SEGMENT_MS = "segment.ms";
  private static final String SEGMENT_BYTES = "segment.bytes";

  /** Those that even MSK Serverless lets a client set. */
  private static final Set<String> BASIC =
      Set.of(CLEANUP, RETENTION_MS, RETENTION_BYTES, MESSAGE_BYTES, TIMESTAMP_TYPE);

  private static final String ONE_MINUTE = millis(Duration.ofMinutes(1));
  private static final String TEN_MINUTES = millis(Duration.ofMinutes(10));
  private static final String ONE_HOUR = millis(Duration.ofHours(1));
  private static final String ONE_DAY = millis(Duration.ofDays(1));

  /** The spec of one of these topics. A name that is none of the others is an inbox. */
  public static TopicSpec of(String name, Topics topics, int partitionsOfEvents, int replicas) {
    Keeping keeping = keepingOf(name, topics);
    SortedMap<String, String> configs = new TreeMap<>(essentialConfigs(keeping));
    configs.putIfAbsent(CLEANUP, "delete");
    configs.put(MESSAGE_BYTES, String.valueOf(2 * Topics.MAX_RECORD_BYTES));
    configs.put(TIMESTAMP_TYPE, "CreateTime");
    configs.put(MIN_IN_SYNC, replicas >= 3 ? "2" : "1");
    configs.put(UNCLEAN_ELECTION, "false");
    configs.putAll(tuningOf(name, topics));
    boolean mustSurvive =
        name.equals(topics.members())
            || (keeping != Keeping.RECENT_RECORDS && !name.equals(topics.capabilities()));
    if (replicas == 1 && mustSurvive) {
      // With no second copy, a power cut would lose acknowledged records and reuse their offsets,
      // which are the cursors of events and the ranks of incarnations.
      configs.put(FLUSH, "1");
    }
    boolean isWide = List.of(topics.events(), topics.history(), topics.channels()).contains(name);
    return new TopicSpec(
        name,
        keeping,
        partitioningOf(name, topics),
        isWide ? partitionsOfEvents : 1,
        replicas,
        Collections.unmodifiableSortedMap(configs));
  }

  static Keeping keepingOf(String name, Topics topics) {
    if (name.equals(topics.events()) || name.equals(topics.audit())) {
      return Keeping.EVERY_RECORD;
    }
    return topics.shared().contains(name)
            && !List.of(topics.members(), topics.replies(), topics.channels()).contains(name)
        ? Keeping.LATEST_OF_EACH_KEY
        : Keeping.RECENT_RECORDS;
  }

  /** The settings without which Kafka would delete what Drover needs. */
  Map<String, String> essentialConfigs() {
    return essentialConfigs(keeping);
  }

  /** The same, with only the settings that managed services commonly allow. */
  public TopicSpec basic() {
    Map<String, String> basic = new HashMap<>(configs);
    basic.keySet().retainAll(BASIC);
    return with(basic);
  }

  TopicSpec with(Map<String, String> others) {
    return new TopicSpec(
        name,
        keeping,
        partitioning,
        partitions,
        replicas,
        Collections.unmodifiableSortedMap(new TreeMap<>(others)));
  }

  private static Map<String, String> essentialConfigs(Keeping keeping) {
    return switch (keeping) {
      case EVERY_RECORD -> Map.of(CLEANUP, "delete", RETENTION_MS, "-1", RETENTION_BYTES, "-1");
      case LATEST_OF_EACH_KEY -> Map.of(CLEANUP, "compact");
      case RECENT_RECORDS -> Map.of();
    };
  }

  /** The audit trail is written to partition 0 by number, so further partitions only stay empty. */
  private static Partitioning partitioningOf(String name, Topics topics) {
    if (name.equals(topics.history())) {
      return Partitioning.AT_LEAST_THOSE_OF_EVENTS;
    }
    return List.of(topics.events(), topics.channels(), topics.audit()).contains(name)
        ? Partitioning.ANY
        : Partitioning.EXACTLY_ONE;
  }

  private static Map<String, String> tuningOf(String name, Topics topics) {
    if (name.equals(topics.events())) {
      // Trimmed records leave the disk only with their whole segment.
      return Map.of(SEGMENT_MS, ONE_DAY, SEGMENT_BYTES, String.valueOf(128 << 20));
    } else if (name.equals(topics.audit())) {
      // Gateways trim it, so a change of retention.audit needs no right to alter the topic.
      return Map.of(SEGMENT_MS, ONE_DAY);
    } else if (name.equals(topics.history())) {
      // A reader that goes up to the end that it saw must not lose a record to a later tombstone.
      return Map.of(MAX_COMPACTION_LAG, ONE_HOUR, MIN_COMPACTION_LAG, TEN_MINUTES);
    } else if (name.equals(topics.channels())) {
      // A frame is read within moments of being written, or is of no use.
      return Map.ofEntries(
          Map.entry(RETENTION_MS, ONE_MINUTE),
          Map.entry(RETENTION_BYTES, String.valueOf(128 << 20)),
          Map.entry(SEGMENT_MS, TEN_MINUTES),
          Map.entry(SEGMENT_BYTES, String.valueOf(32 << 20)),
          Map.entry("file.delete.delay.ms", "1000"));
    } else if (name.equals(topics.capabilities())) {
      return Map.of();
    } else if (name.equals(topics.deliveries())) {
      return Map.of(SEGMENT_MS, TEN_MINUTES, TOMBSTONE_RETENTION, TEN_MINUTES);
    } else if (name.equals(topics.members())) {
      return Map.of(CLEANUP, "compact,delete", SEGMENT_MS, TEN_MINUTES, RETENTION_MS, ONE_DAY);
    }
    return keepingOf(name, topics) == Keeping.LATEST_OF_EACH_KEY
        ? Map.of(MAX_COMPACTION_LAG, ONE_DAY)
        : Map.of(SEGMENT_MS, TEN_MINUTES, RETENTION_MS, TEN_MINUTES);
  }

  private static String millis(Duration duration) {
    return String.valueOf(duration.toMillis());
  }
}
