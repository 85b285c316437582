package dev.drover.gateway.history;

import dev.drover.gateway.store.SealedHistory;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.history.Cut;
import dev.drover.platform.history.HistoryRecord;
import dev.drover.platform.log.PartitionSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Kafka's topics and this gateway's copy of them, as sealing sees them. Every method blocks. */
public interface HistoryLog {
  int partitions();

  /** The oldest offset that Kafka has. */
  long start(int partition);

  /** The snapshot that the last trim of Kafka has left. */
  PartitionSnapshot snapshotAtStart(int partition);

  void scan(
      int partition, long from, long below, Consumer<ConsumerRecord<String, byte[]>> receiver);

  /** Has the queries below answer from all that the history topic has now. */
  void catchUp();

  /** Writes to the history topic, and returns once the queries below know of it. */
  void write(int partition, List<HistoryRecord> records);

  Optional<Cut> latestCut(int partition);

  Optional<SealedHistory.State> stateAt(SessionId session, Cut cut);

  /** The session as of now, and not of a cut. */
  Optional<Session> current(SessionId session);
}
