package dev.drover.load.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Drover's log, as any client of its broker sees it. */
public record EventLog(String kafka) {
  public static final String TOPIC = "drover.events";

  /** As safe as Drover's own and compressed alike, with batches and a buffer that suit a flood. */
  public KafkaProducer<String, byte[]> producer(int lingerMillis) {
    return new KafkaProducer<>(
        Map.of(
            "compression.type",
            "lz4",
            "bootstrap.servers",
            kafka,
            "acks",
            "all",
            "enable.idempotence",
            true,
            "linger.ms",
            lingerMillis,
            "batch.size",
            1_000_000,
            "max.in.flight.requests.per.connection",
            lingerMillis == 0 ? 1 : 5,
            "send.buffer.bytes",
            -1,
            "buffer.memory",
            16 << 20),
        new StringSerializer(),
        new ByteArraySerializer());
  }

  /** With the settings of a worker's own producer. */
  public KafkaProducer<String, byte[]> workersProducer() {
    return new KafkaProducer<>(
        Map.of(
            "bootstrap.servers",
            kafka,
            "acks",
            "all",
            "enable.idempotence",
            true,
            "compression.type",
            "lz4",
            "linger.ms",
            0,
            "batch.size",
            1_000_000,
            "max.in.flight.requests.per.connection",
            1,
            "send.buffer.bytes",
            -1),
        new StringSerializer(),
        new ByteArraySerializer());
  }

  /** Assigned to all of the topic, and at its start. */
  public KafkaConsumer<String, byte[]> consumer(String topic) {
    KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                kafka,
                "auto.offset.reset",
                "earliest",
                "receive.buffer.bytes",
                -1,
                "max.poll.records",
                5000),
            new StringDeserializer(),
            new ByteArrayDeserializer());
    Waits.until("the topic " + topic, () -> !consumer.partitionsFor(topic).isEmpty());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList());
    return consumer;
  }

  /** The session's records, up to and with the first that is {@code last}. */
  public List<String> read(SessionId session, Predicate<String> last) {
    List<String> records = new ArrayList<>();
    try (KafkaConsumer<String, byte[]> consumer = consumer(TOPIC)) {
      Waits.until(
          "a session's records",
          () -> {
            for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
              if (session.value().equals(record.key())) {
                records.add(new String(record.value(), UTF_8));
                if (last.test(records.get(records.size() - 1))) {
                  return true;
                }
              }
            }
            return false;
          });
    }
    return records;
  }

  /** The first record of a session that holds a message of {@code Load.events}. */
  public byte[] firstPlanOf(SessionId session) {
    List<String> records = read(session, record -> record.contains("\"plan.updated\""));
    return records.get(records.size() - 1).getBytes(UTF_8);
  }
}
