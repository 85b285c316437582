package dev.drover.worker.session;

import dev.drover.model.SessionId;
import dev.drover.platform.log.TurnSummary;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Header;

/** The sessions' logs, as a worker uses them. Thread-safe, and no call blocks. */
public interface SessionLog {
  /** An event as its record holds it. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Encoded(byte[] value, List<Header> headers) {}

  /**
   * Stores an encoded event after those of earlier calls, and completes with its {@code seq}. The
   * futures complete in the order of the calls.
   */
  CompletableFuture<Long> append(SessionId session, byte[] event, List<Header> headers);

  /** Like {@link #append} for each of one or more events. Completes with the last one's seq. */
  default CompletableFuture<Long> appendAll(SessionId session, List<Encoded> events) {
    return events.stream()
        .map(event -> append(session, event.value(), event.headers()))
        .reduce((earlier, later) -> earlier.thenCompose(stored -> later))
        .orElseThrow();
  }

  /** The finished turns of the session whose log begins at {@code firstSeq}, oldest first. */
  CompletableFuture<List<TurnSummary>> turns(SessionId session, long firstSeq);
}
