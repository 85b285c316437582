package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Tries what this client may do with topics that exist, in ways that change no data. Each method
 * blocks, and throws a {@link DroverException} if Kafka fails for a reason other than a right.
 */
public final class RightsProbe implements AutoCloseable {
  /** Whether a right is given. */
  public enum Answer {
    ALLOWED,
    DENIED,
    UNKNOWN
  }

  private static final Duration POLL = Duration.ofMillis(200);

  private final Cluster cluster;
  private final Admin admin;
  private final KafkaConsumer<String, byte[]> consumer;

  public RightsProbe(Cluster cluster) {
    this.cluster = cluster;
    this.admin = cluster.admin();
    this.consumer = cluster.scanner("doctor");
  }

  /** The inboxes that exist, and that this client may see. */
  public List<String> inboxes() {
    return cluster.ask(() -> admin.listTopics().names().get()).stream()
        .filter(name -> name.startsWith(cluster.topics().inbox("")))
        .sorted()
        .toList();
  }

  /** Asks for every partition's end, which reaches each leader at its advertised address. */
  public void reachLeaders(TopicDescription topic) {
    cluster.await(
        cluster.ends(
            topic.partitions().stream()
                .map(each -> new TopicPartition(topic.name(), each.partition()))
                .toList()));
  }

  /**
   * Fetches from far past the end. Kafka checks the right before the offset, and sends no record.
   */
  public Answer read(String topic) {
    TopicPartition first = new TopicPartition(topic, 0);
    consumer.assign(List.of(first));
    consumer.seek(first, Long.MAX_VALUE / 2);
    long deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
    return cluster.ask(
        () -> {
          try {
            while (System.nanoTime() < deadline) {
              consumer.poll(POLL);
            }
            return Answer.UNKNOWN;
          } catch (OffsetOutOfRangeException e) {
            return Answer.ALLOWED;
          } catch (AuthorizationException e) {
            return Answer.DENIED;
          }
        });
  }

  /** No record is harmless in every topic, so this asks the broker's authorizer instead. */
  public Answer write(String topic) {
    var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    Set<AclOperation> allowed =
        cluster.ask(
            () ->
                requireNonNull(
                        admin
                            .describeTopics(List.of(topic), options)
                            .allTopicNames()
                            .get()
                            .get(topic))
                    .authorizedOperations());
    // A true list has at least Describe, which this request needed.
    if (allowed == null || allowed.isEmpty()) {
      return Answer.UNKNOWN;
    }
    return allowed.contains(AclOperation.WRITE) || allowed.contains(AclOperation.ALL)
        ? Answer.ALLOWED
        : Answer.DENIED;
  }

  /** Deletes the records below offset 0, of which there are none. */
  public Answer delete(String topic) {
    return answerTo(
        admin
            .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(0)))
            .all());
  }

  public Answer describeConfigs(String topic) {
    return answerTo(
        admin.describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic))).all());
  }

  /**
   * Writes as a service does, idempotently and to all replicas. The record deletes a key that no
   * member has, which every reader of the members topic passes over.
   */
  public void writeToMembers() {
    try (Sender sender = cluster.bulkSender("doctor")) {
      cluster.await(sender.send(cluster.topics().members(), "doctor/" + Ids.random(), null));
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  private Answer answerTo(KafkaFuture<?> request) {
    return cluster.ask(
        () -> {
          try {
            request.get();
            return Answer.ALLOWED;
          } catch (ExecutionException e) {
            if (e.getCause() instanceof AuthorizationException) {
              return Answer.DENIED;
            }
            throw e;
          }
        });
  }
}
