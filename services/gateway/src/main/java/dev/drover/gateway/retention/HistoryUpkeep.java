package dev.drover.gateway.retention;

import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.function.IntConsumer;

/** What a round of retention does to the log and to its sealed history. Every method blocks. */
public interface HistoryUpkeep {
  /** Decides what the partitions are to lose. Returns what then trims one of them. */
  IntConsumer plan(Instant now);

  /** Deletes the session's stretches that Kafka does not name. */
  void sweep(SessionId session, Instant now);

  /** Drops from this gateway's store what is no longer kept. */
  void prune();
}
