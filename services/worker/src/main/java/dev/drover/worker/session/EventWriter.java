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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Encodes one session's events and appends them to the log, in order. None is sent before the blobs
 * that it refers to are stored, and the loop waits for neither. Synchronized, as an agent may store
 * a blob from any thread.
 */
final class EventWriter {
  private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);

  /** What an event that is too large for the log counts against its session's budget. */
  private static final int PREVIEW_WEIGHT = 256 * 1024;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Encoded(byte[] value, List<Header> headers) {}

  private final SessionId session;
  private final SessionLog log;
  private final Blobs blobs;
  private final Executor blockingThreads;
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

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

  synchronized Outbox.Sent write(Event event) {
    Encoded encoded = encode(event);
    byte[] whole = encoded.value();
    CompletableFuture<CompletableFuture<Long>> sent =
        Blobs.fits(whole)
            ? handedOver.thenApply(ready -> log.append(session, whole, encoded.headers()))
            : handedOver.thenApplyAsync(ready -> send(shrink(event)), blockingThreads);
    handedOver = sent;
    CompletableFuture<Long> seq = sent.thenCompose(offset -> offset);

    // Its bytes wait in memory until they are stored, so they count too.
    int attached =
        event.data() instanceof Media media
            ? (int) Math.max(0, Math.min(media.content().bytes(), Outbox.BUDGET_BYTES))
            : 0;
    return new Outbox.Sent(attached + (Blobs.fits(whole) ? whole.length : PREVIEW_WEIGHT), seq);
  }

  private Encoded encode(Event event) {
    try {
      byte[] value = EventCodec.encode(event);
      return new Encoded(value, FactHeader.of(event, value));
    } catch (RuntimeException e) {
      return new Encoded(encodeSubstitute(event, e), List.of());
    }
  }

  private byte[] shrink(Event event) {
    try {
      return storeWhole(event);
    } catch (RuntimeException e) {
      return encodeSubstitute(event, e);
    }
  }

  /** Returns a preview of the event, which refers to a blob of its whole data. */
  private byte[] storeWhole(Event event) {
    try {
      return blobs.encodeToFit(event);
    } catch (DroverException e) {
      // The event may be the end of a turn, so its preview is better than nothing.
      LOG.atWarn()
          .addKeyValue("session", session.value())
          .log("Only a preview of a {} event is kept. {}", event.type(), e.getMessage());
      send(
          EventCodec.encode(
              event.withData(
                  Notice.warning("The next event is cut short. " + e.getMessage()), null)));
      return Blobs.encodePreview(event, null);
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

  private CompletableFuture<Long> send(byte[] value) {
    return log.append(session, value, List.of());
  }
}
