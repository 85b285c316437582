package dev.drover.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** The names of the topics under one prefix. */
public record Topics(String prefix) {
  /** The most that a record's value may take: Kafka's default limit, less room for framing. */
  public static final int MAX_RECORD_BYTES = 1_000_000;

  public String events() {
    return prefix + ".events";
  }

  public String snapshots() {
    return prefix + ".snapshots";
  }

  public String history() {
    return prefix + ".history";
  }

  public String replies() {
    return prefix + ".replies";
  }

  public String members() {
    return prefix + ".members";
  }

  public String capabilities() {
    return prefix + ".capabilities";
  }

  public String settings() {
    return prefix + ".settings";
  }

  public String deliveries() {
    return prefix + ".deliveries";
  }

  public String ledger() {
    return prefix + ".ledger";
  }

  public String batches() {
    return prefix + ".batches";
  }

  public String pullRequests() {
    return prefix + ".pullrequests";
  }

  public String automations() {
    return prefix + ".automations";
  }

  public String channels() {
    return prefix + ".channels";
  }

  public String audit() {
    return prefix + ".audit";
  }

  public String inbox(String worker) {
    return prefix + ".inbox." + worker;
  }

  /** The topics that a gateway needs to start. */
  public List<String> madeAtStart() {
    return List.of(events(), members(), capabilities(), settings(), snapshots(), replies());
  }

  /** The topics that a gateway can start without. */
  public List<String> madeLater() {
    return List.of(
        audit(),
        history(),
        channels(),
        deliveries(),
        ledger(),
        batches(),
        automations(),
        pullRequests());
  }

  /** Every topic but the workers' inboxes. */
  public List<String> shared() {
    return Stream.concat(madeAtStart().stream(), madeLater().stream()).toList();
  }

  /** Every session's place depends on the count, so a log cannot be read under another. */
  public static DroverException repartitioned(String topic, int then, int now) {
    return ErrorCode.TOPIC_MISCONFIGURED.exception(
        "The topic %s was made with %d partitions and now has %d. Restore it, or choose a new kafka.prefix."
            .formatted(topic, then, now));
  }

  /** Where a session's log is: the partition that Kafka's Java client picks for its id. */
  public static int partitionOf(SessionId session, int partitions) {
    return Utils.toPositive(Utils.murmur2(session.value().getBytes(UTF_8))) % partitions;
  }
}
