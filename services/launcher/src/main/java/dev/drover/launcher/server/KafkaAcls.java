package dev.drover.launcher.server;

import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Role;
import java.util.List;
import java.util.stream.Stream;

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
    Grant members = owned(topics.members(), "Read", "Write");
    Grant toWorkers = new Grant(topics.inbox(""), true, List.of("Write"));
    return switch (role) {
      case GATEWAY ->
          List.of(
              members,
              toWorkers,
              owned(topics.events(), "Read", "Write", "Delete"),
              owned(topics.snapshots(), "Read", "Write"),
              owned(topics.history(), "Read", "Write"),
              owned(topics.deliveries(), "Read", "Write"),
              owned(topics.ledger(), "Read", "Write"),
              owned(topics.batches(), "Read", "Write"),
              owned(topics.pullRequests(), "Read", "Write"),
              owned(topics.automations(), "Read", "Write"),
              owned(topics.channels(), "Read", "Write"),
              owned(topics.audit(), "Read", "Write", "Delete"),
              owned(topics.settings(), "Read", "Write"),
              owned(topics.capabilities(), "Read"),
              owned(topics.replies(), "Read"));
      case WORKER ->
          List.of(
              members,
              new Grant(topics.inbox(""), true, List.of("Create", "Read", "DescribeConfigs")),
              owned(topics.events(), "Read", "Write"),
              grant(topics.snapshots(), "Read"),
              grant(topics.history(), "Read"),
              grant(topics.channels(), "Read", "Write", "DescribeConfigs"),
              owned(topics.settings(), "Read", "Write"),
              owned(topics.capabilities(), "Read"),
              owned(topics.replies(), "Write"));
      case DISCOVERY ->
          List.of(
              members,
              toWorkers,
              owned(topics.capabilities(), "Read", "Write"),
              owned(topics.replies(), "Read"));
    };
  }

  /** For a topic that the service makes if it is missing, and checks if it is not. */
  private static Grant owned(String topic, String... operations) {
    return new Grant(
        topic,
        false,
        Stream.of(Stream.of("Create"), Stream.of(operations), Stream.of("DescribeConfigs"))
            .flatMap(some -> some)
            .toList());
  }

  private static Grant grant(String topic, String... operations) {
    return new Grant(topic, false, List.of(operations));
  }
}
