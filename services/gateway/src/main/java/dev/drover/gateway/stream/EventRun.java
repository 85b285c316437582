package dev.drover.gateway.stream;

import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.event.Payload.SessionStopped;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Neighbouring events of one session, which go to a connection in one write. All the live
 * subscribers of a session get the same run, and the run keeps each face's encoding of it. So an
 * event is encoded once for each face, however many clients follow it.
 */
public final class EventRun {
  /** A connection queues a fixed number of writes, so this bounds what a stalled client holds. */
  static final int MAX_BYTES = 16 * 1024;

  private static final String LAST_TYPE = new SessionStopped("").type();
  private static final Encoding<EventRun> WITHOUT_DELTAS =
      run -> run.only(event -> !event.isDelta());

  /** One face's form of a run. Encodings that are equal share their result. */
  @FunctionalInterface
  public interface Encoding<T> {
    /** The result goes to many connections, so nothing may change it. */
    T encode(EventRun run);
  }

  private final List<PublishedEvent> events;
  private final Map<Encoding<?>, Object> encoded = new HashMap<>(2);

  private EventRun(List<PublishedEvent> events) {
    this.events = events;
  }

  /** Cuts events into runs. A large event is a run of its own, and a session's end ends a run. */
  public static List<EventRun> cut(List<PublishedEvent> events) {
    List<EventRun> runs = new ArrayList<>();
    List<PublishedEvent> run = new ArrayList<>();
    int bytes = 0;
    for (PublishedEvent event : events) {
      if (!run.isEmpty() && (bytes + event.size() > MAX_BYTES || isEnd(run))) {
        runs.add(new EventRun(run));
        run = new ArrayList<>();
        bytes = 0;
      }
      run.add(event);
      bytes += event.size();
    }
    if (!run.isEmpty()) {
      runs.add(new EventRun(run));
    }
    return runs;
  }

  /** In order. A subscriber never gets an empty run. */
  public List<PublishedEvent> events() {
    return events;
  }

  /** Encodes the run, unless an earlier subscriber has. */
  @SuppressWarnings("unchecked") // Each value was made by its key.
  public <T> T as(Encoding<T> encoding) {
    T result = (T) encoded.get(encoding);
    if (result == null) {
      result = encoding.encode(this);
      encoded.put(encoding, result);
    }
    return result;
  }

  void forgetEncodings() {
    encoded.clear();
  }

  long lastSeq() {
    return events.get(events.size() - 1).seq();
  }

  boolean endsSession() {
    return isEnd(events);
  }

  /** The events after {@code after}, up to and with {@code upTo}. This run, if that is all. */
  EventRun between(long after, long upTo) {
    return events.get(0).seq() > after && lastSeq() <= upTo
        ? this
        : only(event -> event.seq() > after && event.seq() <= upTo);
  }

  EventRun withoutDeltas() {
    return as(WITHOUT_DELTAS);
  }

  private EventRun only(Predicate<PublishedEvent> wanted) {
    List<PublishedEvent> kept = events.stream().filter(wanted).toList();
    return kept.size() == events.size() ? this : new EventRun(kept);
  }

  private static boolean isEnd(List<PublishedEvent> events) {
    return events.get(events.size() - 1).type().equals(LAST_TYPE);
  }
}
