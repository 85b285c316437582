package dev.drover.platform.history;

import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import org.jspecify.annotations.Nullable;

/**
 * A record of a session's log, with its verdict.
 *
 * @param timestamp Kafka's, in milliseconds
 * @param type empty if it is no event
 * @param rejection absent if the fold accepted it
 * @param value never changed
 */
@SuppressWarnings("ArrayRecordComponent") // Values are too many to copy, and are not compared.
public record LogRecord(
    long seq, long timestamp, String type, @Nullable String rejection, byte[] value) {
  /** The rejection of a record that is no event. */
  public static final String MALFORMED = "malformed";

  public boolean isAccepted() {
    return rejection == null;
  }

  /** Parses it. It must not be {@link #MALFORMED}. */
  public Event event() {
    return EventCodec.decode(value);
  }
}
