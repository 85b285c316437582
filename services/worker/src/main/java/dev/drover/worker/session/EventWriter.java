package dev.drover.worker.session;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.log.FactHeader;
import dev.drover.worker.session.SessionLog.Encoded;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Encodes one session's events and appends them to the log, in order. None is sent before the blobs
 * that it refers to are stored, and the loop waits for neither. Synchronized, as an agent may store
 * a blob from any thread.
 */
final class EventWriter implements Outbox.Log {
  private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);

  /** What an event that is too large for the log counts against its session's budget. */
  private static final int PREVIEW_WEIGHT = 256 * 1024;

  private static final Encoded PLACEHOLDER = new Encoded(new byte[0], List.of());

  private final SessionId session;
  private final SessionLog log;
  private final Blobs blobs;
  private final Executor blockingThreads;
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);
  private List<Encoded> batch = new ArrayList<>();

  /** The events of the batch that are too large for the log, by their place in it. */
  private Map<Integer, Event> tooLarge = new HashMap<>();

  EventWriter(SessionId session, SessionLog log, Blobs blobs, Executor blockingThreads) {
    this.session = session;
    this.log = log;
    this.blobs = blobs;
    this.blockingThreads = blockingThreads;
  }

  /** Holds back later events until the work is over, however it ends. */
  synchronized void waitFor(Runnable blocking) {
    handedOver =
        handedOver
            .thenRunAsync(blocking, blockingThreads)
            .exceptionally(
                failure -> {
                  LOG.atWarn()
                      .addKeyValue("session", session.value())
                      .log(
                          "A blob of an event is lost. {}", Failures.explain(failure).getMessage());
                  return null;
                });
  }

  @Override
  public synchronized int add(Event event) {
    Encoded encoded = encode(event);
    boolean fits = Blobs.fits(encoded.value());
    if (!fits) {
      tooLarge.put(batch.size(), event);
    }
    batch.add(fits ? encoded : PLACEHOLDER);
    // Its bytes wait in memory until they are stored, so they count too.
    int attached =
        event.data() instanceof Media media
            ? (int) Math.max(0, Math.min(media.content().bytes(), Outbox.BUDGET_BYTES))
            : 0;
    return attached + (fits ? encoded.value().length : PREVIEW_WEIGHT);
  }

  @Override
  public synchronized CompletableFuture<Long> send() {
    List<Encoded> events = batch;
    Map<Integer, Event> large = tooLarge;
    batch = new ArrayList<>();
    tooLarge = new HashMap<>();
    CompletableFuture<CompletableFuture<Long>> sent =
        large.isEmpty()
            ? handedOver.thenApply(ready -> log.appendAll(session, events))
            : handedOver.thenApplyAsync(
                ready -> log.appendAll(session, withPreviews(events, large)), blockingThreads);
    handedOver = sent;
    return sent.thenCompose(seq -> seq);
  }

  /** Blocks. */
  private List<Encoded> withPreviews(List<Encoded> events, Map<Integer, Event> large) {
    List<Encoded> fitting = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      Event event = large.get(i);
      if (event == null) {
        fitting.add(events.get(i));
      } else {
        shrink(event).forEach(value -> fitting.add(new Encoded(value, List.of())));
      }
    }
    return fitting;
  }

  private Encoded encode(Event event) {
    try {
      byte[] value = EventCodec.encode(event);
      return new Encoded(value, FactHeader.of(event, value));
    } catch (RuntimeException e) {
      return new Encoded(encodeSubstitute(event, e), List.of());
    }
  }

  private List<byte[]> shrink(Event event) {
    try {
      return storeWhole(event);
    } catch (RuntimeException e) {
      return List.of(encodeSubstitute(event, e));
    }
  }

  /** Returns a preview of the event, which refers to a blob of its whole data. */
  private List<byte[]> storeWhole(Event event) {
    try {
      return List.of(blobs.encodeToFit(event));
    } catch (DroverException e) {
      // The event may be the end of a turn, so its preview is better than nothing.
      LOG.atWarn()
          .addKeyValue("session", session.value())
          .log("Only a preview of a {} event is kept. {}", event.type(), e.getMessage());
      return List.of(
          EventCodec.encode(
              event.withData(
                  Notice.warning("The next event is cut short. " + e.getMessage()), null)),
          Blobs.encodePreview(event, null));
    }
  }

  /** What stands in the log for an event that cannot be stored. A turn must still end. */
  private static byte[] encodeSubstitute(Event event, RuntimeException failure) {
    DroverException why = Failures.explain(failure);
    String text = "A %s event could not be stored. %s".formatted(event.type(), why.getMessage());
    return EventCodec.encode(
        event.withData(
            event.data() instanceof TurnCompleted
                ? TurnCompleted.failed(ErrorCode.INTERNAL.toString(), text)
                : Notice.warning(text),
            null));
  }
}
