package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Hands a topic's records to a handler, batch by batch, until it is closed. */
public interface TopicReader extends AutoCloseable {
  /** A poll returns as soon as there is a record, so a long one only makes rest cheaper. */
  Duration POLL = Duration.ofSeconds(10);

  /**
   * Takes records on the thread that the cluster's {@link ClientRunner} chooses, which in a gateway
   * is the event loop. Nothing more is read until it returns.
   */
  @FunctionalInterface
  interface Handler {
    void accept(ConsumerRecords<String, byte[]> records) throws InterruptedException;
  }

  /**
   * Reads on from where the consumer stands, on a thread that the handler may block. A missing
   * record is fatal.
   */
  static TopicReader resume(
      String topic,
      KafkaConsumer<String, byte[]> positioned,
      Handler handler,
      Consumer<Throwable> onFatal) {
    return ClientRunner.THREADS.read(topic, positioned, handler, onFatal);
  }

  /**
   * Reads a one-partition topic whose records expire, or are all sent again in time.
   *
   * @param fromStart whether to begin with the oldest record, or with the next to be written
   */
  static TopicReader follow(
      Cluster cluster,
      String topic,
      boolean fromStart,
      Handler handler,
      Consumer<Throwable> onFatal) {
    TopicPartition only = new TopicPartition(topic, 0);
    return followFrom(
        cluster, only, fromStart ? null : PartitionScan.endOf(cluster, only), handler, onFatal);
  }

  /** Reads one partition, from the next record to be written. */
  static TopicReader followNew(
      Cluster cluster, TopicPartition partition, Handler handler, Consumer<Throwable> onFatal) {
    long end =
        requireNonNull(
            cluster.awaitRetrying(() -> cluster.ends(List.of(partition))).get(partition));
    return followFrom(cluster, partition, end, handler, onFatal);
  }

  /**
   * Reads a compacted one-partition topic. It blocks until the handler has had what is there now.
   *
   * @param handler gets records, and the offset that follows them
   */
  static TopicReader replay(
      Cluster cluster,
      String topic,
      ObjLongConsumer<List<ConsumerRecord<String, byte[]>>> handler,
      Consumer<Throwable> onFatal) {
    TopicPartition only = new TopicPartition(topic, 0);
    long end = PartitionScan.endOf(cluster, only);
    if (end > 0) {
      List<ConsumerRecord<String, byte[]>> held = new ArrayList<>();
      PartitionScan.read(cluster, only, PartitionScan.startOf(cluster, only), end, held::add);
      handler.accept(held, end);
    }
    return followFrom(
        cluster,
        only,
        end,
        batch -> {
          List<ConsumerRecord<String, byte[]>> records = batch.records(only);
          handler.accept(records, records.get(records.size() - 1).offset() + 1);
        },
        onFatal);
  }

  /** With no offset, from the oldest record. */
  private static TopicReader followFrom(
      Cluster cluster,
      TopicPartition only,
      @Nullable Long offset,
      Handler handler,
      Consumer<Throwable> onFatal) {
    KafkaConsumer<String, byte[]> consumer = cluster.follower(only.topic() + "-" + Ids.random());
    consumer.assign(List.of(only));
    if (offset == null) {
      consumer.seekToBeginning(List.of(only));
    } else {
      consumer.seek(only, offset);
    }
    return cluster.runner().read(only.topic(), consumer, handler, onFatal);
  }

  /** The record's value, or nothing if it has none or does not parse, which is logged. */
  static <T> Optional<T> parse(ConsumerRecord<String, byte[]> record, Class<T> type) {
    try {
      return Optional.ofNullable(record.value()).map(value -> Json.read(value, type));
    } catch (MalformedJsonException e) {
      LoggerFactory.getLogger(TopicReader.class)
          .warn("Skipped offset {} of {}. {}", record.offset(), record.topic(), e.getMessage());
      return Optional.empty();
    }
  }

  /** Explains records that were needed and are gone. */
  static DroverException truncated(OffsetOutOfRangeException cause) {
    return ErrorCode.LOG_TRUNCATED.exception(
        "Kafka no longer has the records at %s. If they were trimmed just now, start again, which goes on from a snapshot. Otherwise restore the topic, or choose a new kafka.prefix."
            .formatted(cause.offsetOutOfRangePartitions()),
        cause);
  }

  @Override
  void close();
}
