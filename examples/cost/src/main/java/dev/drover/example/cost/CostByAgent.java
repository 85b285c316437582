package dev.drover.example.cost;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Totals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Prints what each agent has cost, as a line of JSON. Adding up {@code turn.completed} records
 * would not do: the log also holds repeats, and the late writes of replaced workers. The fold
 * rejects those, here as in every gateway.
 *
 * <pre>
 * java -jar examples/cost/target/cost.jar 127.0.0.1:9092 drover.events examples/cost/prices.json
 * </pre>
 */
public final class CostByAgent {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private CostByAgent() {}

  public static void main(String[] arguments) {
    if (arguments.length < 2 || arguments.length > 3) {
      System.err.println("Give Kafka's HOST:PORT, the events topic, and any file of prices.");
      System.exit(2);
    }
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            arguments[0],
            "allow.auto.create.topics",
            false,
            "fetch.max.wait.ms",
            10);
    try (var kafka =
        new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
      Prices prices =
          arguments.length == 2
              ? Prices.NONE
              : Json.read(Files.readAllBytes(Path.of(arguments[2])), Prices.class);
      Map<String, Totals> byAgent = new TreeMap<>();
      partitionsOf(kafka, arguments[1]).stream()
          .flatMap(partition -> fold(kafka, partition).values().stream())
          .flatMap(session -> session.spending().stream())
          .forEach(line -> byAgent.merge(line.agent(), prices.total(line), Totals::plus));
      System.out.println(Json.text(byAgent));
    } catch (DroverException | KafkaException | IOException e) {
      System.err.println(e);
      System.exit(1);
    }
  }

  private static List<TopicPartition> partitionsOf(Consumer<?, ?> kafka, String topic) {
    int count = kafka.partitionsFor(topic, PATIENCE).size();
    if (count == 0) {
      throw new KafkaException("There is no topic " + topic + ". Check kafka.prefix.");
    }
    return IntStream.range(0, count).mapToObj(n -> new TopicPartition(topic, n)).toList();
  }

  /** A session's whole log is in one partition, so each is folded alone, up to its present end. */
  private static Map<SessionId, Session> fold(
      Consumer<String, byte[]> kafka, TopicPartition partition) {
    List<TopicPartition> only = List.of(partition);
    kafka.assign(only);
    kafka.seekToEnd(only);
    long end = kafka.position(partition);
    kafka.seekToBeginning(only);
    if (kafka.position(partition) > 0) {
      throw new KafkaException(partition + " is trimmed, so its fold must start from a snapshot.");
    }
    Map<SessionId, Session> sessions = new HashMap<>();
    while (kafka.position(partition) < end) {
      ConsumerRecords<String, byte[]> records = kafka.poll(PATIENCE);
      if (records.isEmpty()) {
        throw new KafkaException("Kafka has stopped sending " + partition + ".");
      }
      records.forEach(record -> apply(record, sessions));
    }
    return sessions;
  }

  private static void apply(
      ConsumerRecord<String, byte[]> record, Map<SessionId, Session> sessions) {
    try {
      Event event = EventCodec.decode(requireNonNullElse(record.value(), new byte[0]));
      Verdict verdict =
          Fold.apply(sessions.get(event.session()), new Entry(record.offset(), event));
      if (event.session().value().equals(record.key())
          && verdict instanceof Verdict.Accepted accepted) {
        sessions.put(event.session(), accepted.next());
      }
    } catch (MalformedJsonException e) {
      // Every reader skips what is no event, such as the header at offset 0.
    }
  }
}
