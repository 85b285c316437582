package dev.drover.platform.kafka;

import dev.drover.model.Ids;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Recognises a partition whose last records have been compacted away. Its end offset stays where it
 * was, but some brokers then deliver nothing by which a consumer's position would reach that end.
 */
public final class CompactedTail {
  private static final Duration POLL = Duration.ofMillis(500);
  private static final int POLLS = 10;

  private CompactedTail() {}

  /**
   * Blocks for up to five seconds. True only if the leader has answered a fetch from the first
   * offset with no record below the second, while it had that much committed. Silence is no proof,
   * as a broker that is away or throttles is silent too.
   */
  public static boolean isGone(Cluster cluster, TopicPartition partition, long from, long below) {
    if (TopicSpec.keepingOf(partition.topic(), cluster.topics())
        != TopicSpec.Keeping.LATEST_OF_EACH_KEY) {
      return false;
    }
    try (KafkaConsumer<String, byte[]> consumer = cluster.leaderScanner("tail-" + Ids.random())) {
      consumer.assign(List.of(partition));
      consumer.seek(partition, from);
      for (int i = 0; i < POLLS; i++) {
        if (consumer.poll(POLL).records(partition).stream().anyMatch(one -> one.offset() < below)) {
          return false;
        }
        long position = consumer.position(partition);
        OptionalDouble lag = lagAtLastAnswer(consumer);
        if (position >= below || (lag.isPresent() && position + lag.getAsDouble() >= below)) {
          return true;
        }
      }
      return false;
    }
  }

  /**
   * The client has this metric only once a fetch of the partition has succeeded. Its {@code
   * currentLag} will not do, as that also learns the end without a fetch.
   */
  private static OptionalDouble lagAtLastAnswer(KafkaConsumer<String, byte[]> consumer) {
    return consumer.metrics().entrySet().stream()
        .filter(metric -> metric.getKey().name().equals("records-lag"))
        .mapToDouble(metric -> ((Number) metric.getValue().metricValue()).doubleValue())
        .min();
  }
}
