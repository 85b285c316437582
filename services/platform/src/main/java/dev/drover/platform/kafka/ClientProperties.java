package dev.drover.platform.kafka;

import static java.util.stream.Collectors.toCollection;

import dev.drover.model.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Finds the names in {@code kafka.properties} that Kafka's Java clients would silently ignore. */
public final class ClientProperties {
  /** Providers show these names of librdkafka's beside those of the Java client. */
  private static final Map<String, String> OF_LIBRDKAFKA =
      Map.of(
          "sasl.mechanisms", "sasl.mechanism",
          "sasl.username", "sasl.jaas.config",
          "sasl.password", "sasl.jaas.config",
          "ssl.ca.location", "ssl.truststore.location",
          "ssl.certificate.location", "ssl.keystore.location",
          "ssl.key.location", "ssl.keystore.location");

  private ClientProperties() {}

  /** A sentence for each unknown name. None is an error, as a plugin may read names of its own. */
  public static List<String> warnings(Map<String, String> properties) {
    Set<String> known =
        Stream.of(
                AdminClientConfig.configNames(),
                ConsumerConfig.configNames(),
                ProducerConfig.configNames())
            .flatMap(Set::stream)
            .collect(toCollection(TreeSet::new));
    return properties.keySet().stream()
        .filter(name -> !known.contains(name))
        .sorted()
        .map(
            name ->
                "Kafka's Java client does not know the property %s.%s"
                    .formatted(Text.oneLine(name, 100), advice(name, known)))
        .toList();
  }

  private static String advice(String name, Set<String> known) {
    String counterpart = OF_LIBRDKAFKA.get(name);
    return counterpart != null
        ? " That name is librdkafka's. Use %s.".formatted(counterpart)
        : Text.nearest(name, known).map(" Did you mean %s?"::formatted).orElse("");
  }
}
