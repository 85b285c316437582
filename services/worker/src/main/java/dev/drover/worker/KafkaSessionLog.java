package dev.drover.worker;

import dev.drover.model.Daemons;
import dev.drover.model.SessionId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.log.TurnHistory;
import dev.drover.platform.log.TurnSummary;
import dev.drover.worker.session.SessionLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** The sessions' logs in the events topic. */
final class KafkaSessionLog implements SessionLog, AutoCloseable {
  private final Cluster cluster;
  private final Sender sender;
  private final Blobs blobs;
  private final Consumer<Throwable> onFatal;

  /** Each session waits for one history at a time, so the worker's slots bound this queue. */
  private final ExecutorService readers =
      Executors.newFixedThreadPool(2, Daemons.named("drover-history"));

  KafkaSessionLog(Cluster cluster, Sender sender, Blobs blobs, Consumer<Throwable> onFatal) {
    this.cluster = cluster;
    this.sender = sender;
    this.blobs = blobs;
    this.onFatal = onFatal;
  }

  @Override
  public CompletableFuture<Long> append(SessionId session, byte[] event, List<Header> headers) {
    return appendAll(session, List.of(new Encoded(event, headers)));
  }

  @Override
  public CompletableFuture<Long> appendAll(SessionId session, List<Encoded> events) {
    String topic = cluster.topics().events();
    List<ProducerRecord<String, byte[]>> records = new ArrayList<>(events.size());
    for (Encoded event : events) {
      records.add(
          new ProducerRecord<>(topic, null, session.value(), event.value(), event.headers()));
    }
    CompletableFuture<Long> seq = sender.sendAll(records);
    // Sending again by hand could repeat or reorder events. A new incarnation is the safe way on.
    seq.exceptionally(
        failure -> {
          onFatal.accept(failure);
          return 0L;
        });
    return seq;
  }

  @Override
  public CompletableFuture<List<TurnSummary>> turns(SessionId session, long firstSeq) {
    return CompletableFuture.supplyAsync(
        () -> TurnHistory.turnsOf(cluster, blobs, session, firstSeq), readers);
  }

  @Override
  public void close() {
    readers.shutdownNow();
  }
}
