package dev.drover.launcher.server;

import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Role;
import java.util.List;

/**
 * The least that each service must be allowed in Kafka. Reading and writing a topic both imply
 * Describe.
 */
public final class KafkaAcls {
  /**
   * {@code operations} are named as in {@code kafka-acls.sh}. A {@code prefixed} one covers every
   * topic whose name starts so.
   */
  public record Grant(String topic, boolean prefixed, List<String> operations) {}

  private KafkaAcls() {}

  /** With Create, for the topics that the service makes if they are missing. */
  public static List<Grant> of(Role role, Topics topics) {
    Grant members = grant(topics.members(), "Create", "Read", "Write");
    Grant toWorkers = new Grant(topics.inbox(""), true, List.of("Write"));
    return switch (role) {
      case GATEWAY ->
          List.of(
              members,
              toWorkers,
              grant(topics.events(), "Create", "Read", "Write", "Delete", "DescribeConfigs"),
              grant(topics.snapshots(), "Create", "Read", "Write"),
              grant(topics.history(), "Create", "Read", "Write", "DescribeConfigs"),
              grant(topics.deliveries(), "Create", "Read", "Write"),
              grant(topics.ledger(), "Create", "Read", "Write"),
              grant(topics.batches(), "Create", "Read", "Write"),
              grant(topics.pullRequests(), "Create", "Read", "Write"),
              grant(topics.automations(), "Create", "Read", "Write"),
              grant(topics.channels(), "Create", "Read", "Write"),
              grant(topics.audit(), "Create", "Read", "Write", "Delete"),
              grant(topics.settings(), "Create", "Read", "Write"),
              grant(topics.capabilities(), "Create", "Read"),
              grant(topics.replies(), "Create", "Read"));
      case WORKER ->
          List.of(
              members,
              new Grant(topics.inbox(""), true, List.of("Create", "Read")),
              grant(topics.events(), "Create", "Read", "Write", "DescribeConfigs"),
              grant(topics.snapshots(), "Read"),
              grant(topics.history(), "Read"),
              grant(topics.channels(), "Read", "Write"),
              grant(topics.settings(), "Create", "Read", "Write"),
              grant(topics.capabilities(), "Create", "Read"),
              grant(topics.replies(), "Create", "Write"));
      case DISCOVERY ->
          List.of(
              members,
              toWorkers,
              grant(topics.capabilities(), "Create", "Read", "Write"),
              grant(topics.replies(), "Create", "Read"));
    };
  }

  private static Grant grant(String topic, String... operations) {
    return new Grant(topic, false, List.of(operations));
  }
}
