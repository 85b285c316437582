package dev.drover.platform.channel;

import dev.drover.platform.kafka.ClientRunner;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The topic of channels. A service reads one partition of it, with clients of their own, so a
 * download stands in no queue with an event or an order.
 */
public final class KafkaFrameWire implements FrameWire {
  private final String topic;
  private final int partitions;
  private final TopicReader reader;
  private final Sender sender;

  private KafkaFrameWire(String topic, int partitions, TopicReader reader, Sender sender) {
    this.topic = topic;
    this.partitions = partitions;
    this.reader = reader;
    this.sender = sender;
  }

  /** The topic is made when it is first needed. */
  public static FrameWire.Opener on(Cluster shared) {
    Cluster cluster = shared.runBy(ClientRunner.THREADS);
    String topic = cluster.topics().channels();
    return (self, receiver, onBroken) -> {
      cluster.ensure(topic);
      int partitions = cluster.describe(topic).partitions().size();
      TopicReader reader =
          TopicReader.followNew(
              cluster,
              new TopicPartition(topic, partitionOf(self, partitions)),
              records ->
                  records.forEach(
                      record -> {
                        if (record.key() != null && record.value() != null) {
                          receiver.accept(record.key(), record.value());
                        }
                      }),
              onBroken);
      return new KafkaFrameWire(
          topic, partitions, reader, cluster.streamSender("channels-" + self));
    };
  }

  @Override
  public CompletableFuture<?> send(long to, String key, byte[] value) {
    return sender.send(new ProducerRecord<>(topic, partitionOf(to, partitions), key, value));
  }

  @Override
  public void close() {
    reader.close();
    sender.close();
  }

  private static int partitionOf(long rank, int partitions) {
    return (int) (rank % partitions);
  }
}
