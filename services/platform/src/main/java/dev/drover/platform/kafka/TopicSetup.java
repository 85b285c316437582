package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * Creates missing topics, and refuses one of events or of history that Kafka would trim by itself.
 */
final class TopicSetup {
  private static final Map<String, String> KEPT_FOREVER =
      Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1");
  private static final String ONE_MINUTE = String.valueOf(Duration.ofMinutes(1).toMillis());
  private static final String TEN_MINUTES = String.valueOf(Duration.ofMinutes(10).toMillis());
  private static final String ONE_HOUR = String.valueOf(Duration.ofHours(1).toMillis());
  private static final String ONE_DAY = String.valueOf(Duration.ofDays(1).toMillis());

  private final Admin admin;
  private final KafkaSettings settings;
  private final Topics topics;
  private final int replicas;

  TopicSetup(Admin admin, KafkaSettings settings, int brokers) {
    this.admin = admin;
    this.settings = settings;
    this.topics = settings.topics();
    this.replicas = requireNonNullElse(settings.replicas(), Math.min(3, brokers));
  }

  void ensure(Collection<String> names) throws ExecutionException, InterruptedException {
    Set<String> existing = admin.listTopics().names().get();
    if (names.contains(topics.events()) && existing.contains(topics.events())) {
      check(topics.events(), KEPT_FOREVER);
    }
    if (names.contains(topics.history()) && existing.contains(topics.history())) {
      check(topics.history(), Map.of("cleanup.policy", "compact"));
    }
    int partitions =
        names.contains(topics.history()) ? partitionsOfEvents() : settings.partitions();
    List<NewTopic> missing =
        names.stream()
            .filter(name -> !existing.contains(name))
            .map(name -> define(name, partitions))
            .toList();
    var results = admin.createTopics(missing).values();
    for (NewTopic topic : missing) {
      try {
        requireNonNull(results.get(topic.name())).get();
      } catch (ExecutionException e) {
        if (e.getCause() instanceof AuthorizationException) {
          throw ErrorCode.TOPIC_MISSING.exception(
              "Drover may not create the topic %s. Have it created with %d partitions and %s."
                  .formatted(topic.name(), topic.numPartitions(), new TreeMap<>(topic.configs())));
        }
        if (!(e.getCause() instanceof TopicExistsException)) {
          throw e;
        }
      }
    }
  }

  private int partitionsOfEvents() throws ExecutionException, InterruptedException {
    var described = admin.describeTopics(List.of(topics.events())).allTopicNames().get();
    return requireNonNull(described.get(topics.events())).partitions().size();
  }

  private NewTopic define(String name, int partitionsOfEvents) {
    Map<String, String> config = new HashMap<>();
    config.put("min.insync.replicas", replicas >= 3 ? "2" : "1");
    config.put("unclean.leader.election.enable", "false");
    int partitions = 1;
    if (name.equals(topics.events())) {
      partitions = partitionsOfEvents;
      config.putAll(KEPT_FOREVER);
      config.put("max.message.bytes", String.valueOf(2 * Topics.MAX_RECORD_BYTES));
      // Trimmed records leave the disk only with their whole segment.
      config.put("segment.ms", ONE_DAY);
      config.put("segment.bytes", String.valueOf(128 << 20));
    } else if (name.equals(topics.history())) {
      partitions = partitionsOfEvents;
      config.put("cleanup.policy", "compact");
      config.put("max.message.bytes", String.valueOf(2 * Topics.MAX_RECORD_BYTES));
      config.put("max.compaction.lag.ms", ONE_HOUR);
      // Whoever reads up to the end that it saw must not lose a record to a tombstone past that
      // end.
      config.put("min.compaction.lag.ms", TEN_MINUTES);
    } else if (List.of(
            topics.snapshots(),
            topics.settings(),
            topics.ledger(),
            topics.batches(),
            topics.pullRequests(),
            topics.automations())
        .contains(name)) {
      config.put("cleanup.policy", "compact");
      config.put("max.compaction.lag.ms", ONE_DAY);
    } else if (name.equals(topics.audit())) {
      // Gateways trim it, so a change of retention.audit needs no right to alter the topic.
      config.putAll(KEPT_FOREVER);
      config.put("segment.ms", ONE_DAY);
    } else if (name.equals(topics.channels())) {
      // A frame is read within moments of being written, or is of no use.
      partitions = partitionsOfEvents;
      config.put("retention.ms", ONE_MINUTE);
      config.put("retention.bytes", String.valueOf(128 << 20));
      config.put("segment.ms", TEN_MINUTES);
      config.put("segment.bytes", String.valueOf(32 << 20));
      config.put("file.delete.delay.ms", "1000");
    } else if (name.equals(topics.capabilities())) {
      config.put("cleanup.policy", "compact");
    } else if (name.equals(topics.deliveries())) {
      config.put("cleanup.policy", "compact");
      config.put("segment.ms", TEN_MINUTES);
      config.put("delete.retention.ms", TEN_MINUTES);
    } else if (name.equals(topics.members())) {
      config.put("cleanup.policy", "compact,delete");
      config.put("segment.ms", TEN_MINUTES);
      config.put("retention.ms", ONE_DAY);
    } else {
      config.put("segment.ms", TEN_MINUTES);
      config.put("retention.ms", TEN_MINUTES);
    }
    if (replicas == 1
        && List.of(
                topics.events(),
                topics.snapshots(),
                topics.history(),
                topics.members(),
                topics.settings(),
                topics.deliveries(),
                topics.ledger(),
                topics.batches(),
                topics.pullRequests(),
                topics.automations(),
                topics.audit())
            .contains(name)) {
      // With no second copy, a power cut would lose acknowledged records and reuse their offsets,
      // which are the cursors of events and the ranks of incarnations.
      config.put("flush.messages", "1");
    }
    return new NewTopic(name, partitions, (short) replicas).configs(config);
  }

  private void check(String topic, Map<String, String> needed)
      throws ExecutionException, InterruptedException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var actual = requireNonNull(admin.describeConfigs(List.of(resource)).all().get().get(resource));
    new TreeMap<>(needed)
        .forEach(
            (name, wanted) -> {
              String value = actual.get(name).value();
              if (!wanted.equals(value)) {
                throw ErrorCode.TOPIC_MISCONFIGURED.exception(
                    "The topic %s has %s=%s, so Kafka would delete sessions. Set it to %s."
                        .formatted(topic, name, value, wanted));
              }
            });
  }
}
