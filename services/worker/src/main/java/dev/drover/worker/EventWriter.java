package dev.drover.worker;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.Notice;
import dev.drover.platform.blobs.Blobs;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Encodes one session's events and hands them to Kafka, in order. None is sent before the blobs
 * that it refers to are stored, and the loop waits for neither. Synchronized, as an agent may store
 * a blob from any thread.
 */
final class EventWriter {
  private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);

  /** What an event that is too large for the log counts against its session's budget. */
  private static final int PREVIEW_WEIGHT = 256 * 1024;

  private final SessionId session;
  private final Facilities worker;
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

  EventWriter(SessionId session, Facilities worker) {
    this.session = session;
    this.worker = worker;
  }

  /** Holds back later events until the work is over, however it ends. */
  synchronized void waitFor(Runnable blocking) {
    handedOver =
        handedOver
            .thenRunAsync(blocking, worker.workspaces().threads())
            .exceptionally(
                failure -> {
                  LOG.atWarn()
                      .addKeyValue("session", session.value())
                      .log(
                          "A blob of an event is lost. {}",
                          Facilities.explain(failure).getMessage());
                  return null;
                });
  }

  synchronized Outbox.Sent write(Event event) {
    byte[] whole = EventCodec.encode(event);
    CompletableFuture<CompletableFuture<Long>> sent =
        Blobs.fits(whole)
            ? handedOver.thenApply(ready -> send(event, whole))
            : handedOver.thenApplyAsync(
                ready -> send(event, shrink(event)), worker.workspaces().threads());
    handedOver = sent;
    CompletableFuture<Long> seq = sent.thenCompose(offset -> offset);
    // Sending again by hand could repeat or reorder events. A new incarnation is the safe way on.
    seq.exceptionally(
        failure -> {
          worker.onFatal().accept(failure);
          return 0L;
        });
    // Its bytes wait in memory until they are stored, so they count too.
    int attached =
        event.data() instanceof Media media
            ? (int) Math.min(media.content().bytes(), Outbox.BUDGET_BYTES)
            : 0;
    return new Outbox.Sent(attached + (Blobs.fits(whole) ? whole.length : PREVIEW_WEIGHT), seq);
  }

  private byte[] shrink(Event event) {
    try {
      return worker.blobs().encodeToFit(event);
    } catch (DroverException e) {
      // The event may be the end of a turn, so its preview is better than nothing.
      LOG.atWarn()
          .addKeyValue("session", session.value())
          .log("Only a preview of a {} event is kept. {}", event.type(), e.getMessage());
      send(
          event,
          EventCodec.encode(
              event.withData(
                  Notice.warning("The next event is cut short. " + e.getMessage()), null)));
      return Blobs.encodePreview(event, null);
    }
  }

  private CompletableFuture<Long> send(Event event, byte[] value) {
    return worker.sender().send(worker.cluster().topics().events(), event.session().value(), value);
  }
}
