package dev.drover.gateway.log;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.store.HistoryWriter;
import dev.drover.gateway.store.SealedHistory;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryKey;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.CompactedTail;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.TopicReader;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Copies the history topic into the store. The topic is made when the first segment is sealed, so
 * this may find it only later. Safe on any thread, and every method but the getters blocks.
 */
public final class HistoryMirror implements AutoCloseable {

  /**
   * While catching up, records are gathered so that those which a tombstone follows are not stored.
   */
  private static final int GATHERED_BYTES = 16 << 20;

  /** Runs a change of the store's copy, and returns when it is made. */
  interface Target extends Consumer<Consumer<HistoryWriter>> {}

  private final Cluster cluster;
  private final BlobStoreId blobStoreId;
  private final List<TopicPartition> partitions;
  private final AtomicLongArray cuts;
  private final long[] positions;
  private final Object following = new Object();
  private volatile SealedHistory.@Nullable Source source;
  private volatile @Nullable TopicReader reader;
  private Target target = update -> {};
  private Consumer<Throwable> onFatal = failure -> {};
  private volatile @Nullable String otherStore;

  HistoryMirror(Cluster cluster, int partitions, BlobStoreId blobStoreId) {
    this.cluster = cluster;
    this.blobStoreId = blobStoreId;
    this.partitions =
        IntStream.range(0, partitions)
            .mapToObj(number -> new TopicPartition(cluster.topics().history(), number))
            .toList();
    cuts = new AtomicLongArray(partitions);
    positions = new long[partitions];
  }

  /** The id of the blob store whose history this is. Null while the topic has had no record. */
  public @Nullable String blobStore() {
    SealedHistory.Source known = source;
    return known == null ? null : known.blobStore();
  }

  /** The partition's latest cut, or 0. */
  public long cutOf(int partition) {
    return cuts.get(partition);
  }

  /** The id of another blob store, while all the history that there is was sealed in that one. */
  public @Nullable String onlyOtherStore() {
    return hasCut() ? null : otherStore;
  }

  public boolean isFollowing() {
    return reader != null;
  }

  /** Returns once the store has what the topic has now, if there is a topic. */
  public void catchUp() {
    synchronized (following) {
      if (reader == null) {
        findTopic().ifPresent(this::follow);
        return;
      }
    }
    cluster.await(cluster.ends(partitions)).forEach(this::awaitEnd);
  }

  /** After a long outage, the last records may have been compacted away before they were read. */
  private void awaitEnd(TopicPartition partition, long end) {
    try {
      awaitPosition(partition.partition(), end);
    } catch (DroverException stalled) {
      if (Thread.currentThread().isInterrupted()
          || !CompactedTail.isGone(cluster, partition, positionOf(partition), end)) {
        throw stalled;
      }
      synchronized (this) {
        moveTo(partition.partition(), Math.max(end, positionOf(partition)));
      }
    }
  }

  /** Returns once the store has the partition's records below the offset. */
  public synchronized void awaitPosition(int partition, long offset) {
    long deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
    try {
      while (positions[partition] < offset) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw Cluster.stoppedAnswering();
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The gateway is closing");
    }
  }

  @Override
  public void close() {
    Optional.ofNullable(reader).ifPresent(TopicReader::close);
  }

  /**
   * At a start, brings the store's copy up to date.
   *
   * @return false if the store has the history of another topic or blob store, and is of no use
   */
  boolean recover(HistoryWriter store) {
    Optional<String> topic = findTopic();
    SealedHistory copy = store.read();
    SealedHistory.Source stored = copy.source().orElse(null);
    if (stored != null
        && !(topic.equals(Optional.of(stored.topic()))
            && stored
                .blobStore()
                .equals(requireNonNullElse(blobStoreId.latest(), stored.blobStore())))) {
      return false;
    }
    source = stored;
    for (int partition = 0; partition < positions.length; partition++) {
      cuts.set(partition, copy.latestCut(partition).map(Cut::offset).orElse(0L));
      moveTo(partition, copy.position(partition));
    }
    target = update -> update.accept(store);
    return topic.map(this::copyUpToEnd).orElse(true);
  }

  /** From now on the running store is the target. */
  void start(Target running, Consumer<Throwable> fatal) {
    target = running;
    onFatal = fatal;
    if (source != null) {
      catchUp();
    }
  }

  /** Its id. */
  private Optional<String> findTopic() {
    return cluster
        .findOptional(cluster.topics().history())
        .filter(topic -> topic.partitions().size() >= positions.length)
        .map(topic -> topic.topicId().toString());
  }

  private void follow(String topic) {
    copyUpToEnd(topic);
    KafkaConsumer<String, byte[]> consumer = cluster.quietConsumer("history-" + Ids.random());
    consumer.assign(partitions);
    partitions.forEach(partition -> consumer.seek(partition, positionOf(partition)));
    reader =
        TopicReader.resume(
            cluster.topics().history(),
            consumer,
            records -> {
              for (TopicPartition partition : records.partitions()) {
                Gathered gathered = new Gathered(topic, partition.partition());
                records.records(partition).forEach(gathered::add);
                gathered.write(consumer.position(partition));
              }
            },
            onFatal);
  }

  /** Returns false if the copy is ahead of the topic, as after the topic was restored. */
  private boolean copyUpToEnd(String topic) {
    Map<TopicPartition, Long> ends = cluster.awaitRetrying(() -> cluster.ends(partitions));
    if (partitions.stream()
        .anyMatch(partition -> positionOf(partition) > ends.getOrDefault(partition, 0L))) {
      return false;
    }
    if (partitions.stream()
        .allMatch(partition -> positionOf(partition) >= ends.getOrDefault(partition, 0L))) {
      return true;
    }
    Map<TopicPartition, Long> from = new HashMap<>(cluster.await(cluster.starts(partitions)));
    from.replaceAll((partition, start) -> Math.max(start, positionOf(partition)));
    List<Gathered> gathered =
        partitions.stream().map(each -> new Gathered(topic, each.partition())).toList();
    PartitionScan.read(cluster, from, ends, record -> gathered.get(record.partition()).add(record));
    ends.forEach((partition, end) -> gathered.get(partition.partition()).write(end));
    return true;
  }

  private boolean hasCut() {
    return IntStream.range(0, cuts.length()).anyMatch(partition -> cuts.get(partition) > 0);
  }

  private synchronized long positionOf(TopicPartition partition) {
    return positions[partition.partition()];
  }

  private synchronized void moveTo(int partition, long position) {
    positions[partition] = position;
    notifyAll();
  }

  /**
   * The first record settles whose history this is, as the records that are ignored cannot be added
   * later. Without the blob store's own id, it is the record's.
   */
  private boolean isOwn(String topic, HistoryKey key) {
    if (source == null) {
      source =
          new SealedHistory.Source(topic, requireNonNullElse(blobStoreId.latest(), key.store()));
    }
    boolean isOwn = key.store().equals(blobStore());
    if (!isOwn) {
      otherStore = key.store();
    }
    return isOwn;
  }

  /** A partition's records on their way to the store, the last of each key. */
  private final class Gathered {
    private final String topic;
    private final int partition;
    private final Map<HistoryKey, HistoryRecord> records = new LinkedHashMap<>();
    private long bytes;

    Gathered(String topic, int partition) {
      this.topic = topic;
      this.partition = partition;
    }

    void add(ConsumerRecord<String, byte[]> record) {
      HistoryKey.parse(record.key())
          .filter(key -> isOwn(topic, key))
          .ifPresent(
              key -> {
                records.remove(key);
                records.put(key, new HistoryRecord(key, record.value()));
                bytes += record.serializedKeySize() + record.serializedValueSize();
              });
      if (bytes > GATHERED_BYTES / positions.length) {
        write(record.offset() + 1);
      }
    }

    void write(long next) {
      SealedHistory.Source known = source;
      if (known != null) {
        target.accept(
            store -> {
              // With no cut of its own, the next start must meet another store's records again.
              store.write(
                  known, partition, records.values(), hasCut() || otherStore == null ? next : 0);
              cuts.set(partition, store.read().latestCut(partition).map(Cut::offset).orElse(0L));
            });
      }
      records.clear();
      bytes = 0;
      moveTo(partition, next);
    }
  }
}
