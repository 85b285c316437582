package dev.drover.gateway.history;

import com.google.common.base.Suppliers;
import dev.drover.gateway.log.HistoryMirror;
import dev.drover.gateway.store.SealedHistory;
import dev.drover.gateway.store.StoreReader;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.Resources;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.kafka.BulkWrite;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.log.PartitionSnapshot;
import dev.drover.platform.log.Snapshots;
import dev.drover.platform.log.Trimmer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The {@link HistoryLog} of a running gateway, and what trimming needs besides. Thread-safe. */
public final class KafkaHistoryLog implements HistoryLog, AutoCloseable {

  private final Cluster cluster;
  private final HistoryMirror mirror;
  private final int partitions;
  private final Resources resources = new Resources();
  private final Supplier<StoreReader> store;
  private final Supplier<Sender> sender;

  /** {@code directory} has the gateway's store. Nothing is opened until it is needed. */
  public KafkaHistoryLog(Cluster cluster, HistoryMirror mirror, int partitions, Path directory) {
    this.cluster = cluster;
    this.mirror = mirror;
    this.partitions = partitions;
    store = Suppliers.memoize(() -> resources.add(new StoreReader(StoreWriter.fileIn(directory))));
    sender = Suppliers.memoize(() -> resources.add(cluster.bulkSender("history")));
  }

  @Override
  public int partitions() {
    return partitions;
  }

  @Override
  public long start(int partition) {
    return PartitionScan.startOf(cluster, events(partition));
  }

  @Override
  public PartitionSnapshot snapshotAtStart(int partition) {
    return new Snapshots(cluster, events(partition), partitions).oldest();
  }

  @Override
  public void scan(
      int partition, long from, long below, Consumer<ConsumerRecord<String, byte[]>> receiver) {
    PartitionScan.read(cluster, events(partition), from, below, receiver);
  }

  @Override
  public void catchUp() {
    mirror.catchUp();
  }

  @Override
  public void write(int partition, List<HistoryRecord> records) {
    if (!records.isEmpty()) {
      BulkWrite write =
          new BulkWrite(
              cluster, sender.get(), new TopicPartition(cluster.topics().history(), partition));
      records.forEach(record -> write.add(record.key().toString(), record.value()));
      mirror.awaitPosition(partition, write.confirm());
    }
  }

  @Override
  public Optional<Cut> latestCut(int partition) {
    return query(history -> history.latestCut(partition));
  }

  @Override
  public Optional<SealedHistory.State> stateAt(SessionId session, Cut cut) {
    return query(history -> history.stateAt(session, cut));
  }

  @Override
  public synchronized Optional<Session> current(SessionId session) {
    return store.get().session(session);
  }

  @Override
  public synchronized void close() {
    resources.close();
  }

  synchronized <T> T query(Function<SealedHistory, T> query) {
    return query.apply(store.get().history());
  }

  /** Makes the history topic if there is none, and follows it. */
  void open() {
    cluster.ensure(cluster.topics().history());
    mirror.catchUp();
  }

  long offsetAt(int partition, Instant time) {
    return cluster.offsetAt(events(partition), time);
  }

  void trimBelow(int partition, long offset) {
    // Offset 0 is the log's header, which alone is not worth a snapshot.
    if (offset > Math.max(1, start(partition))) {
      Trimmer.trim(cluster, sender.get(), events(partition), partitions, offset);
    }
  }

  private TopicPartition events(int partition) {
    return new TopicPartition(cluster.topics().events(), partition);
  }
}
