package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.pace.Pace;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A reachable Kafka cluster, and the source of every client of it. Safe on any thread. */
public final class Cluster implements AutoCloseable {
  /** The longest that a start waits for any one answer from Kafka. */
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  /**
   * Records are decompressed as they are polled, so only their number bounds a poll's size: a
   * megabyte in Kafka can be hundreds of them in memory.
   */
  static final int POLL_RECORDS = 32;

  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

  private static final Duration FIRST_CONTACT = Duration.ofSeconds(15);

  /**
   * A broker takes one connection's requests in turn, and syncs or replicates each. So more in
   * flight would only queue there, where they can no longer grow into one large batch.
   */
  private static final Map<String, Object> FLOODS =
      Map.of(
          "compression.type",
          "lz4",
          "batch.size",
          1_000_000,
          "max.in.flight.requests.per.connection",
          1);

  /** A fetch returns as soon as there is a record, so a longer wait only makes rest cheaper. */
  private static final Map<String, Object> LONG_POLLS = Map.of("fetch.max.wait.ms", 5000);

  /** A process that may rest holds its broker, which cannot fail apart from it. */
  private static final int RESTFUL_POLL_MILLIS = 60_000;

  private final KafkaSettings settings;
  private final ClientLogin login;
  private final KafkaFailures failures;
  private final Pace pace;
  private final Admin admin;
  private final Set<String> ensured;
  private final Set<String> foreseen;
  private final ClientRunner runner;
  private int brokers;

  private Cluster(KafkaSettings settings, Pace pace) {
    this.settings = settings;
    this.login = new ClientLogin(settings.properties());
    this.failures = new KafkaFailures(settings, login);
    this.pace = pace;
    login.allowItsEndpointAndFiles();
    this.admin = make(() -> Admin.create(properties("admin", Map.of(), Map.of())));
    this.ensured = new HashSet<>();
    this.foreseen = new HashSet<>();
    this.runner = ClientRunner.THREADS;
  }

  private Cluster(Cluster shared, ClientRunner runner) {
    this.settings = shared.settings;
    this.login = shared.login;
    this.failures = shared.failures;
    this.pace = shared.pace;
    this.admin = shared.admin;
    this.ensured = shared.ensured;
    this.foreseen = shared.foreseen;
    this.brokers = shared.brokers;
    this.runner = runner;
  }

  /** Blocks until Kafka answers, or throws a {@link DroverException} that says why it did not. */
  public static Cluster connect(KafkaSettings settings) {
    return connect(settings, Pace.steady());
  }

  /** The same, for services that are to follow this pace. */
  public static Cluster connect(KafkaSettings settings, Pace pace) {
    Cluster cluster = new Cluster(settings, pace);
    try {
      var options = new DescribeClusterOptions().timeoutMs((int) FIRST_CONTACT.toMillis());
      cluster.brokers =
          ask(
              () -> cluster.admin.describeCluster(options).nodes().get().size(),
              cluster.failures::ofFirstContact);
      return cluster;
    } catch (DroverException e) {
      cluster.close();
      throw e;
    }
  }

  /** For a reader that has waited for {@link #PATIENCE}, and has had no record. */
  public static DroverException stoppedAnswering() {
    return ErrorCode.KAFKA_UNREACHABLE.exception("Kafka stopped answering. Check the brokers.");
  }

  /** The same connection, with another runner for its senders and small topics. Close only one. */
  public Cluster runBy(ClientRunner other) {
    return new Cluster(this, other);
  }

  Admin admin() {
    return admin;
  }

  ClientRunner runner() {
    return runner;
  }

  /** That of every service which shares this connection. */
  public Pace pace() {
    return pace;
  }

  public Topics topics() {
    return settings.topics();
  }

  /** How many brokers it had when this connection was made. */
  public int brokers() {
    return brokers;
  }

  /** Blocks until the topics exist and are served. Throws if one cannot be made, or is unsafe. */
  public void ensure(String... names) {
    ensure(List.of(names), List.of());
  }

  /**
   * The same, and also checks the topics that are made on first use, so that a fault in one is
   * heard of at the start. Synchronized, as the services of one process start together.
   */
  public void ensure(List<String> names, List<String> later) {
    synchronized (ensured) {
      List<String> wanted = names.stream().filter(name -> !ensured.contains(name)).toList();
      List<String> unseen = later.stream().filter(name -> !foreseen.contains(name)).toList();
      if (wanted.isEmpty() && unseen.isEmpty()) {
        return;
      }
      List<TopicFinding> findings = review(wanted, unseen);
      Optional<DroverException> refusal = new TopicVerdict(findings, wanted, settings).refusal();
      if (refusal.isPresent()) {
        throw refusal.get();
      }
      // What was foreseen has been warned of.
      new TopicVerdict(
              findings.stream().filter(each -> !foreseen.contains(each.topic().name())).toList(),
              wanted,
              settings)
          .warning()
          .ifPresent(LOG::warn);
      // A topic exists a while before its broker serves it, and longer on a busy disk.
      awaitRetrying(() -> ends(wanted.stream().map(name -> new TopicPartition(name, 0)).toList()));
      ensured.addAll(wanted);
      foreseen.addAll(unseen);
    }
  }

  /** Blocks for all that is wrong with these topics, and creates none. */
  public List<TopicFinding> review(List<String> names) {
    return review(List.of(), names);
  }

  private List<TopicFinding> review(List<String> toCreate, List<String> toForesee) {
    return askUntilKnown(
        () -> new TopicSetup(admin, settings, brokers).review(toCreate, toForesee));
  }

  /** Blocks for a topic's id and partitions. */
  public TopicDescription describe(String topic) {
    return askUntilKnown(
        () ->
            requireNonNull(admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic)));
  }

  /** Blocks. Empty if there is no such topic. */
  public Optional<TopicDescription> find(String topic) {
    return describeUnless(topic, UnknownTopicOrPartitionException.class::isInstance);
  }

  /**
   * Blocks. Empty too if this service may not see it, as ACLs from before an upgrade would have it.
   */
  public Optional<TopicDescription> findOptional(String topic) {
    return describeUnless(
        topic,
        cause ->
            cause instanceof UnknownTopicOrPartitionException
                || cause instanceof AuthorizationException);
  }

  /** Whether ACLs keep this service from a topic, which need not exist. It never fails. */
  public CompletableFuture<Boolean> isDenied(String topic) {
    return requireNonNull(admin.describeTopics(List.of(topic)).topicNameValues().get(topic))
        .toCompletionStage()
        .handle((found, failure) -> failure instanceof AuthorizationException)
        .toCompletableFuture();
  }

  /** The offsets that the partitions' next records will get. */
  public CompletableFuture<Map<TopicPartition, Long>> ends(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest());
  }

  /** The offsets of the oldest records that the partitions still have. */
  public CompletableFuture<Map<TopicPartition, Long>> starts(
      Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.earliest());
  }

  /** Blocks for the offset of the first record from that time on, or else the partition's end. */
  public long offsetAt(TopicPartition partition, Instant time) {
    // The end is read first, so that it cannot count a record that the search has missed.
    long end = PartitionScan.endOf(this, partition);
    long found =
        requireNonNull(
            await(offsets(List.of(partition), OffsetSpec.forTimestamp(time.toEpochMilli())))
                .get(partition));
    return found < 0 ? end : found;
  }

  /** Blocks until the records below the offset are gone. */
  public void deleteBelow(TopicPartition partition, long offset) {
    await(
        admin
            .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
            .all()
            .toCompletionStage()
            .toCompletableFuture());
  }

  /** A consumer in no group, which throws if it is asked for an offset that is gone. */
  public KafkaConsumer<String, byte[]> consumer(String name) {
    return consumer(name, pace.mayRest() ? LONG_POLLS : Map.of());
  }

  /** For partitions that are read straight on, and seldom written. */
  public KafkaConsumer<String, byte[]> quietConsumer(String name) {
    return consumer(name, LONG_POLLS);
  }

  /** For reading what is there already. Closing it would have to sit out a long fetch. */
  public KafkaConsumer<String, byte[]> scanner(String name) {
    return consumer(name, Map.of("fetch.max.wait.ms", 10));
  }

  /** A scanner with no rack, so that the leader answers it and does not refer it to a replica. */
  KafkaConsumer<String, byte[]> leaderScanner(String name) {
    Map<String, Object> properties = consumerProperties(name, Map.of());
    properties.put("client.rack", "");
    properties.put("fetch.max.wait.ms", 100);
    return consumer(properties);
  }

  /** For one partition that is read straight on. A seek would have to sit out its long fetch. */
  KafkaConsumer<String, byte[]> follower(String name) {
    Map<String, Object> properties = consumerProperties(name, LONG_POLLS);
    // These topics are not compressed.
    properties.put("max.poll.records", 2000);
    if (pace.mayRest()) {
      properties.put("fetch.max.wait.ms", RESTFUL_POLL_MILLIS);
      properties.put("request.timeout.ms", RESTFUL_POLL_MILLIS + 10_000);
    }
    return make(() -> new Follower(properties));
  }

  private KafkaConsumer<String, byte[]> consumer(String name, Map<String, Object> tuning) {
    return consumer(consumerProperties(name, tuning));
  }

  private KafkaConsumer<String, byte[]> consumer(Map<String, Object> properties) {
    return make(
        () ->
            new KafkaConsumer<>(properties, new StringDeserializer(), new ByteArrayDeserializer()));
  }

  private Map<String, Object> consumerProperties(String name, Map<String, Object> tuning) {
    Map<String, Object> fixed =
        Map.ofEntries(
            Map.entry("enable.auto.commit", false),
            Map.entry("auto.offset.reset", "none"),
            Map.entry("allow.auto.create.topics", false),
            Map.entry("max.poll.records", POLL_RECORDS),
            Map.entry("request.timeout.ms", 10_000),
            Map.entry("default.api.timeout.ms", (int) PATIENCE.toMillis()));
    return properties(name, tuning, fixed);
  }

  /** A sender that keeps trying for as long as Kafka is away, and keeps its records in order. */
  public Sender durableSender(String name) {
    return sender(name, Integer.MAX_VALUE, Long.MAX_VALUE, FLOODS);
  }

  /** A sender for many records at once, whose caller waits for them and tries again later. */
  public Sender bulkSender(String name) {
    return sender(name, (int) PATIENCE.toMillis(), 10_000, FLOODS);
  }

  /** A sender for the encrypted bytes of live streams, which no compression would shrink. */
  public Sender streamSender(String name) {
    int patience = (int) PATIENCE.toMillis();
    return sender(name, patience, patience, Map.of("batch.size", 256 * 1024));
  }

  /** A sender that gives up soon, for records that will be sent again if they matter. */
  public Sender lossySender(String name) {
    return sender(name, 10_000, 1_000, Map.of());
  }

  /** Blocks for something that a start needs, and explains a failure. */
  public <T> T await(CompletableFuture<T> answer) {
    return ask(() -> answer.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** Like {@link #await}, but tries again for as long as Kafka says that it may yet succeed. */
  public <T> T awaitRetrying(Supplier<CompletableFuture<T>> attempt) {
    return askUntilKnown(() -> attempt.get().get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private Optional<TopicDescription> describeUnless(String topic, Predicate<Throwable> isAbsent) {
    return askUntilKnown(
        () -> {
          try {
            return Optional.ofNullable(
                admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic));
          } catch (ExecutionException e) {
            if (isAbsent.test(e.getCause())) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  private CompletableFuture<Map<TopicPartition, Long>> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which) {
    return admin
        .listOffsets(partitions.stream().collect(Collectors.toMap(p -> p, p -> which)))
        .all()
        .toCompletionStage()
        .thenApply(
            found ->
                found.entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().offset())))
        .toCompletableFuture();
  }

  private Sender sender(
      String name, int deliveryMillis, long blockMillis, Map<String, Object> tuning) {
    // A frozen leader keeps its sockets open, and only this makes a client look for the next.
    int requestMillis = Math.min(deliveryMillis / 3, 10_000);
    Map<String, Object> fixed =
        Map.ofEntries(
            Map.entry("acks", "all"),
            Map.entry("enable.idempotence", true),
            Map.entry("linger.ms", 0),
            Map.entry("max.request.size", 2 * Topics.MAX_RECORD_BYTES),
            Map.entry("request.timeout.ms", requestMillis),
            Map.entry("delivery.timeout.ms", deliveryMillis),
            Map.entry("max.block.ms", blockMillis));
    return runner.send(
        name,
        make(
            () ->
                new KafkaProducer<>(
                    properties(name, tuning, fixed),
                    new StringSerializer(),
                    new ByteArraySerializer())));
  }

  /** Drover's defaults, then the operator's properties, then what the promises depend on. */
  private Map<String, Object> properties(
      String name, Map<String, Object> tuning, Map<String, Object> fixed) {
    Map<String, Object> all = new HashMap<>();
    all.put("client.id", "drover-" + name);
    all.put("retry.backoff.ms", 20);
    // The system sizes its buffers to the traffic. Kafka's own are smaller than one batch.
    all.put("send.buffer.bytes", -1);
    all.put("receive.buffer.bytes", -1);
    all.put("metric.reporters", "");
    all.put("enable.metrics.push", false);
    all.putAll(tuning);
    all.putAll(login.properties());
    all.putAll(fixed);
    all.put("bootstrap.servers", settings.bootstrap());
    return all;
  }

  /** A topic that was just created takes a moment to be known to every broker. */
  private <T> T askUntilKnown(Callable<T> question) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    return ask(
        () -> {
          while (true) {
            try {
              return question.call();
            } catch (ExecutionException e) {
              if (!(e.getCause() instanceof RetriableException) || System.nanoTime() > deadline) {
                throw e;
              }
              Thread.sleep(20);
            }
          }
        });
  }

  <T> T ask(Callable<T> question) {
    return ask(question, failures::ofRequest);
  }

  private static <T> T ask(Callable<T> question, Function<Throwable, DroverException> explain) {
    try {
      return question.call();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw explain.apply(e);
    } catch (Exception e) {
      throw explain.apply(
          e instanceof ExecutionException ? requireNonNullElse(e.getCause(), e) : e);
    }
  }

  private <T> T make(Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException | LinkageError e) {
      throw failures.ofSetUp(e);
    }
  }
}
