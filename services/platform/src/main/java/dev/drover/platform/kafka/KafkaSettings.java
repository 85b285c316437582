package dev.drover.platform.kafka;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach Kafka and name things there.
 *
 * @param partitions of the events topic, when Drover creates it
 * @param replicas of new topics; by default three, or as many as there are brokers
 * @param properties extra client properties, such as those for TLS and SASL
 */
public record KafkaSettings(
    String bootstrap,
    String prefix,
    int partitions,
    @Nullable Integer replicas,
    Map<String, String> properties) {

  public static final KafkaSettings DEFAULT = new KafkaSettings("", "drover", 8, null, Map.of());

  /** Whether the client property of this name holds a secret. */
  public static boolean isSecret(String property) {
    return property.matches(".*(jaas\\.config|password|passphrase|secret|\\.key)");
  }

  public KafkaSettings at(String servers, Map<String, String> clientProperties) {
    return new KafkaSettings(servers, prefix, partitions, replicas, clientProperties);
  }

  public Topics topics() {
    return new Topics(prefix);
  }

  /** Leaves out the properties, which may hold a password. */
  @Override
  public String toString() {
    return bootstrap;
  }
}
