package dev.drover.gateway.audit;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.AuditPage;
import dev.drover.model.api.AuditQuery;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.config.Retention;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Sender;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the audit trail to Kafka, reads it, and erases what has expired. Use it on the event loop.
 */
public final class AuditTopic implements AutoCloseable {
  /** The code of its problem in the gateway's status. */
  public static final String PROBLEM = "audit_incomplete";

  private static final Logger LOG = LoggerFactory.getLogger(AuditTopic.class);
  private static final int MAX_UNCONFIRMED = 10_000;
  private static final FairExecutor.Shares READS =
      new FairExecutor.Shares("reads of the audit trail", 2, 1, Duration.ofSeconds(25));

  private final Context context;
  private final Cluster cluster;
  private final TopicPartition partition;
  private final Retention retention;
  private final InstantSource clock;
  private final Sender sender;
  private final FairExecutor readers;
  private final ScheduledExecutorService trimmer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-audit-retention"));

  /** Why the topic could not be made or seen at the start. */
  private final @Nullable DroverException unavailable;

  private Future<?> lastWrite = Future.succeededFuture();
  private int unconfirmed;
  private long lost;

  private AuditTopic(
      Context context,
      Cluster cluster,
      Retention retention,
      InstantSource clock,
      @Nullable DroverException unavailable) {
    this.context = context;
    this.cluster = cluster;
    this.partition = new TopicPartition(cluster.topics().audit(), 0);
    this.retention = retention;
    this.clock = clock;
    this.unavailable = unavailable;
    this.sender = cluster.durableSender("audit");
    this.readers = new FairExecutor(context, READS);
  }

  /**
   * Blocks. ACLs from before an upgrade may hide the topic, and the gateway then runs without it.
   */
  public static AuditTopic open(
      Context context, Cluster cluster, Retention retention, InstantSource clock) {
    try {
      cluster.ensure(cluster.topics().audit());
    } catch (DroverException e) {
      String why =
          "The audit trail goes only to this gateway's log, until you mend this and restart it. "
              + e.getMessage();
      LOG.warn(why);
      return new AuditTopic(
          context, cluster, retention, clock, ErrorCode.TOPIC_MISSING.exception(why));
    }
    AuditTopic topic = new AuditTopic(context, cluster, retention, clock, null);
    if (retention.audit() != null) {
      retention.schedule(topic::trim, topic.trimmer);
    }
    return topic;
  }

  /** Holds up no request. While Kafka is away, a bounded number of entries wait. */
  public void append(AuditEntry entry) {
    if (unavailable != null) {
      return;
    }
    if (unconfirmed >= MAX_UNCONFIRMED) {
      lost++;
      return;
    }
    unconfirmed++;
    ProducerRecord<String, byte[]> record =
        new ProducerRecord<>(
            partition.topic(),
            partition.partition(),
            entry.at().toEpochMilli(),
            entry.user(),
            Json.bytes(new StoredEntry(StoredEntry.FORMAT, entry)));
    lastWrite =
        Future.fromCompletionStage(sender.send(record), context)
            .andThen(
                done -> {
                  unconfirmed--;
                  if (done.failed() && lost++ == 0) {
                    LOG.warn(
                        "Kafka refused an entry of the audit trail: {}", done.cause().toString());
                  }
                });
  }

  /** The page has all that this gateway has recorded so far. */
  Future<AuditPage> read(AuditQuery query, Call call) {
    AuditSearch search = new AuditSearch(query, oldestKept(), clock.instant());
    if (unavailable != null) {
      throw unavailable;
    }
    return lastWrite
        .timeout(Sender.FLUSH_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .transform(written -> readers.run(call.requester(), () -> search.in(new KafkaRecords())));
  }

  public Optional<String> problem() {
    if (unavailable != null) {
      return Optional.ofNullable(unavailable.getMessage());
    }
    return lost == 0
        ? Optional.empty()
        : Optional.of(
            "Kafka has not taken %d entries of the audit trail. They are in this gateway's log."
                .formatted(lost));
  }

  @Override
  public void close() {
    trimmer.shutdownNow();
    readers.close();
    sender.close();
  }

  /** Kafka knows no time before 1970. */
  private Instant oldestKept() {
    Duration kept = retention.audit();
    return kept == null
        ? Instant.EPOCH
        : Collections.max(List.of(Instant.EPOCH, clock.instant().minus(kept)));
  }

  private void trim() {
    try {
      long oldest = cluster.offsetAt(partition, oldestKept());
      if (oldest > PartitionScan.startOf(cluster, partition)) {
        cluster.deleteBelow(partition, oldest);
      }
    } catch (DroverException e) {
      LOG.warn("The audit trail was not trimmed. {}", e.getMessage());
    }
  }

  private final class KafkaRecords implements AuditSearch.Records {
    @Override
    public long offsetAt(Instant time) {
      return cluster.offsetAt(partition, time);
    }

    @Override
    public void read(long from, long below, Consumer<ConsumerRecord<String, byte[]>> receiver) {
      PartitionScan.read(cluster, partition, from, below, receiver);
    }
  }
}
