package dev.drover.platform.kafka;

import static dev.drover.platform.kafka.TopicFinding.Severity.UNSAFE;
import static dev.drover.platform.kafka.TopicFinding.Severity.UNWISE;
import static dev.drover.platform.kafka.TopicSpec.CLEANUP;
import static dev.drover.platform.kafka.TopicSpec.FLUSH;
import static dev.drover.platform.kafka.TopicSpec.MAX_COMPACTION_LAG;
import static dev.drover.platform.kafka.TopicSpec.MESSAGE_BYTES;
import static dev.drover.platform.kafka.TopicSpec.MIN_COMPACTION_LAG;
import static dev.drover.platform.kafka.TopicSpec.MIN_IN_SYNC;
import static dev.drover.platform.kafka.TopicSpec.RETENTION_BYTES;
import static dev.drover.platform.kafka.TopicSpec.RETENTION_MS;
import static dev.drover.platform.kafka.TopicSpec.TIMESTAMP_TYPE;
import static dev.drover.platform.kafka.TopicSpec.TOMBSTONE_RETENTION;
import static dev.drover.platform.kafka.TopicSpec.UNCLEAN_ELECTION;
import static java.util.Objects.requireNonNull;

import dev.drover.platform.kafka.TopicFinding.Remedy;
import dev.drover.platform.kafka.TopicFinding.Severity;
import dev.drover.platform.kafka.TopicSpec.Keeping;
import dev.drover.platform.kafka.TopicSpec.Partitioning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** Judges a topic against its spec. A setting that the broker does not report is not judged. */
final class TopicRules {
  /** The largest value, with room for its key, its headers and its batch's framing. */
  private static final long LEAST_MESSAGE_BYTES = Topics.MAX_RECORD_BYTES + 4096;

  private static final long TEN_MINUTES = Duration.ofMinutes(10).toMillis();
  private static final long ONE_DAY = Duration.ofDays(1).toMillis();
  private static final long ONE_WEEK = Duration.ofDays(7).toMillis();

  /** Some tools write "for ever" as a huge number. As bytes, this is still over a petabyte. */
  private static final long UNLIMITED = 1L << 50;

  private final TopicSpec spec;
  private final TopicState state;
  private final Topics topics;
  private final List<TopicFinding> findings = new ArrayList<>();

  private TopicRules(TopicSpec spec, TopicState state, Topics topics) {
    this.spec = spec;
    this.state = state;
    this.topics = topics;
  }

  static List<TopicFinding> judge(TopicSpec spec, TopicState state, Topics topics) {
    TopicRules rules = new TopicRules(spec, state, topics);
    rules.partitions();
    switch (spec.keeping()) {
      case EVERY_RECORD -> rules.keepsEveryRecord();
      case LATEST_OF_EACH_KEY -> rules.keepsEachKey();
      case RECENT_RECORDS -> rules.keepsRecentRecords();
    }
    rules.messageSize();
    rules.timestamps();
    rules.replication();
    return List.copyOf(rules.findings);
  }

  private void partitions() {
    String has = "The topic %s has %d partitions".formatted(spec.name(), state.partitions());
    if (spec.partitioning() == Partitioning.EXACTLY_ONE && state.partitions() != 1) {
      String sentence = has + ", and Drover reads only the first. It needs exactly 1.";
      findings.add(TopicFinding.of(spec, UNSAFE, sentence, Remedy.RECREATE));
    } else if (spec.partitioning() == Partitioning.AT_LEAST_THOSE_OF_EVENTS
        && state.partitions() < spec.partitions()) {
      String sentence =
          "%s, and needs %d, as %s has.".formatted(has, spec.partitions(), topics.events());
      findings.add(TopicFinding.of(spec, UNSAFE, sentence, Remedy.ADD_PARTITIONS));
    }
  }

  private void keepsEveryRecord() {
    String content = isEvents() ? "sessions" : "the audit trail";
    if (cleans("compact")) {
      report(UNSAFE, CLEANUP, "Kafka would delete most of " + content, spec.essentialConfigs());
    }
    for (String limit : List.of(RETENTION_MS, RETENTION_BYTES)) {
      // A topic that is only compacted ignores its limits, until its policy is corrected.
      if (isLimited(limit) && (cleans("delete") || cleans("compact"))) {
        report(UNSAFE, limit, "Kafka would delete " + content, spec.essentialConfigs());
      }
    }
  }

  private void keepsEachKey() {
    if (cleans("delete") && (isLimited(RETENTION_MS) || isLimited(RETENTION_BYTES))) {
      report(UNSAFE, CLEANUP, "Kafka would delete records that Drover still needs");
    } else if (state.text(CLEANUP).isPresent() && !cleans("compact")) {
      report(UNWISE, CLEANUP, "it keeps what was deleted, and each start reads all of that");
    }
    if (has(TOMBSTONE_RETENTION, millis -> millis < TEN_MINUTES)) {
      report(
          UNWISE,
          TOMBSTONE_RETENTION,
          "a service that is cut off for longer would miss a deletion",
          Map.of(TOMBSTONE_RETENTION, String.valueOf(ONE_DAY)));
    }
    if (spec.configs().containsKey(MIN_COMPACTION_LAG)
        && has(MIN_COMPACTION_LAG, millis -> millis < TEN_MINUTES)) {
      report(UNWISE, MIN_COMPACTION_LAG, "a read that meets a compaction can find history missing");
    }
    if (spec.name().equals(topics.settings())
        && has(MAX_COMPACTION_LAG, millis -> millis > ONE_WEEK)) {
      report(UNWISE, MAX_COMPACTION_LAG, "a deleted secret stays on the brokers' disks, encrypted");
    }
  }

  private void keepsRecentRecords() {
    boolean isMembers = spec.name().equals(topics.members());
    if (isMembers && state.text(CLEANUP).isPresent() && !cleans("compact")) {
      report(UNWISE, CLEANUP, "each start reads every heartbeat that is kept");
    } else if (state.text(CLEANUP).isPresent() && !cleans("delete")) {
      report(UNWISE, CLEANUP, "its records never expire");
    } else if (!isMembers && cleans("compact")) {
      report(UNWISE, CLEANUP, "Kafka may drop a record before it is read");
    }
    long wanted = Long.parseLong(requireNonNull(spec.configs().get(RETENTION_MS)));
    if (has(RETENTION_MS, millis -> millis >= 0 && millis < wanted)) {
      report(UNWISE, RETENTION_MS, "records may expire before they are read");
    } else if (!isMembers && has(RETENTION_MS, millis -> millis < 0 || millis > ONE_DAY)) {
      report(UNWISE, RETENTION_MS, "it keeps users' data long after that was delivered");
    }
  }

  /**
   * Earlier releases made most topics with the broker's limit, and those clusters must still start.
   * There the writer of too large a record gets an error, whereas an event would be lost.
   */
  private void messageSize() {
    if (has(MESSAGE_BYTES, bytes -> bytes < LEAST_MESSAGE_BYTES)) {
      boolean tolerated = !isEvents() && state.inherited().contains(MESSAGE_BYTES);
      report(
          tolerated ? UNWISE : UNSAFE, MESSAGE_BYTES, "Kafka would refuse Drover's large records");
    }
  }

  private void timestamps() {
    if (state.text(TIMESTAMP_TYPE).filter("LogAppendTime"::equals).isPresent()) {
      // Only these two are searched and trimmed by time.
      if (spec.keeping() == Keeping.EVERY_RECORD) {
        report(
            UNWISE,
            TIMESTAMP_TYPE,
            "its times are when Kafka got each record, not when it happened");
      }
      return;
    }
    for (String limit :
        List.of("message.timestamp.before.max.ms", "message.timestamp.difference.max.ms")) {
      if (spec.keeping() == Keeping.EVERY_RECORD && has(limit, millis -> millis < ONE_DAY)) {
        report(
            UNWISE,
            limit,
            "Kafka would refuse the records that waited out a longer outage",
            Map.of(limit, String.valueOf(Long.MAX_VALUE)));
      }
    }
  }

  private void replication() {
    if (state.replicas() < Math.min(3, spec.replicas())) {
      String sentence =
          "The topic %s has a replication factor of %d, so it depends on too few brokers. Raise it to %d with kafka-reassign-partitions.sh."
              .formatted(spec.name(), state.replicas(), spec.replicas());
      findings.add(TopicFinding.of(spec, UNWISE, sentence, Remedy.OTHER));
    }
    Map<String, String> inSync = Map.of(MIN_IN_SYNC, state.replicas() >= 3 ? "2" : "1");
    if (has(MIN_IN_SYNC, least -> least > state.replicas())) {
      report(UNWISE, MIN_IN_SYNC, "Kafka may refuse every write, as it has fewer replicas", inSync);
    } else if (state.replicas() >= 3 && has(MIN_IN_SYNC, least -> least == state.replicas())) {
      report(UNWISE, MIN_IN_SYNC, "writes stop whenever one broker restarts", inSync);
    }
    if (spec.keeping() == Keeping.RECENT_RECORDS) {
      return;
    }
    if (state.replicas() >= 3 && has(MIN_IN_SYNC, least -> least < 2)) {
      report(UNWISE, MIN_IN_SYNC, "a record can be acknowledged while one broker has it", inSync);
    }
    if (state.replicas() > 1 && state.text(UNCLEAN_ELECTION).filter("true"::equals).isPresent()) {
      report(UNWISE, UNCLEAN_ELECTION, "a replica that lacks acknowledged records can take over");
    }
    if (state.replicas() == 1
        && spec.configs().containsKey(FLUSH)
        && has(FLUSH, every -> every > 1)) {
      report(UNWISE, FLUSH, "a power cut can lose acknowledged records of its only replica");
    }
  }

  private boolean isEvents() {
    return spec.name().equals(topics.events());
  }

  private boolean cleans(String policy) {
    return state.text(CLEANUP).filter(policies -> policies.contains(policy)).isPresent();
  }

  private boolean isLimited(String retention) {
    return has(retention, limit -> limit >= 0 && limit < UNLIMITED);
  }

  private boolean has(String config, LongPredicate test) {
    return state.number(config).filter(test::test).isPresent();
  }

  private void report(Severity severity, String config, String effect) {
    report(severity, config, effect, Map.of(config, requireNonNull(spec.configs().get(config))));
  }

  private void report(Severity severity, String config, String effect, Map<String, String> fix) {
    String sentence =
        "The topic %s has %s=%s, so %s. Set it to %s."
            .formatted(spec.name(), config, state.configs().get(config), effect, fix.get(config));
    findings.add(new TopicFinding(spec, severity, sentence, Remedy.ALTER, fix));
  }
}
