package dev.drover.load.peers;

import static java.util.Objects.requireNonNull;

import dev.drover.load.rig.EventLog;
import dev.drover.load.rig.Lab;
import dev.drover.load.stream.Channel;
import dev.drover.load.stream.Stencil;
import dev.drover.model.Daemons;
import dev.drover.model.SessionId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.WakeupException;

/**
 * A producer and a consumer in this process, with nothing between them but the broker. Their topic
 * is a copy of Drover's in every setting. Nothing built on that broker can beat them.
 */
public final class BareKafka {
  private static final String TOPIC = "bare";

  private BareKafka() {}

  public static Channel open(Lab lab, EventLog log, Stencil event, int lingerMillis) {
    copyTopic(log);
    String key = SessionId.random().value();
    KafkaProducer<String, byte[]> producer = lab.own(log.producer(lingerMillis));
    Channel channel =
        new Channel(
            load ->
                event.play(load, value -> producer.send(new ProducerRecord<>(TOPIC, key, value))));
    KafkaConsumer<String, byte[]> consumer = log.consumer(TOPIC);
    Thread reader = Daemons.named("bare-consumer").newThread(() -> read(consumer, channel));
    reader.start();
    lab.own(
        () -> {
          consumer.wakeup();
          reader.join(10_000);
        });
    return channel;
  }

  private static void read(KafkaConsumer<String, byte[]> consumer, Channel channel) {
    try (consumer) {
      while (true) {
        consumer.poll(Duration.ofSeconds(10)).forEach(record -> channel.onJson(record.value()));
      }
    } catch (WakeupException closed) {
      channel.fail(closed);
    }
  }

  private static void copyTopic(EventLog log) {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", log.kafka()))) {
      ConfigResource events = new ConfigResource(ConfigResource.Type.TOPIC, EventLog.TOPIC);
      Map<String, String> settings =
          requireNonNull(await(admin.describeConfigs(List.of(events)).all()).get(events))
              .entries()
              .stream()
              .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
              .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
      int partitions =
          requireNonNull(
                  await(admin.describeTopics(List.of(EventLog.TOPIC)).allTopicNames())
                      .get(EventLog.TOPIC))
              .partitions()
              .size();
      NewTopic copy = new NewTopic(TOPIC, partitions, (short) 1).configs(settings);
      await(admin.createTopics(List.of(copy)).all());
    }
  }

  private static <T> T await(KafkaFuture<T> answer) {
    return answer.toCompletionStage().toCompletableFuture().join();
  }
}
