package dev.drover.gateway.retention;

import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.Optional;
import java.util.function.IntConsumer;

/** What a round of retention does to the log and to its sealed history. Every method blocks. */
public interface HistoryUpkeep {
  /** Decides what the partitions are to lose. Returns what then trims one of them. */
  IntConsumer plan(Instant now);

  /**
   * Deletes the session's stretches that Kafka does not name.
   *
   * @return false if the session has history that this gateway cannot read, which may need any of
   *     its checkpoints and blobs
   */
  boolean sweep(SessionId session, Instant now);

  /** The time of the oldest sealed event in the session's partition. A segment expires whole. */
  Optional<Instant> keptSince(SessionId session);

  /** Drops from this gateway's store, and from the history topic, what is no longer kept. */
  void prune(Instant now);
}
