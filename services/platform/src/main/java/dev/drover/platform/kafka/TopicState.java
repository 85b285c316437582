package dev.drover.platform.kafka;

import com.google.common.primitives.Longs;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A topic as Kafka describes it.
 *
 * @param configs those that the broker reports, which are none if this client may not see them
 * @param inherited the names of the configs whose values come from the broker
 */
record TopicState(
    int partitions, int replicas, Map<String, String> configs, Set<String> inherited) {

  Optional<String> text(String config) {
    return Optional.ofNullable(configs.get(config));
  }

  Optional<Long> number(String config) {
    return text(config).map(Longs::tryParse);
  }
}
