package dev.drover.gateway.store;

import dev.drover.model.session.Session;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What one batch of records did to one session.
 *
 * @param before absent if the batch created the session
 */
public record Change(@Nullable Session before, Session after, List<PublishedEvent> events) {
  /** Whether it did more than add informative events. */
  public boolean altersState() {
    return before == null || after.differsFrom(before);
  }

  /** The seq of the last deletion among its events. A day later, the id may be used again. */
  public OptionalLong deletedAt() {
    return events.stream()
        .filter(event -> event.type().equals("session.deleted"))
        .mapToLong(PublishedEvent::seq)
        .max();
  }

  /** Whether a controller may yet have to act on the session, so that it stays in memory. */
  public static boolean isActive(Session session) {
    return !session.hasStopped()
        && (session.lease() != null
            || session.needsWorker()
            || !session.channels().isEmpty()
            || !session.queue().isEmpty()
            || session.continuity().followUp() != null
            || session.parkAfter() != null
            || session.settings().task() != null
            || session.phase() == Session.Phase.STOPPING
            || session.settings().tether() != null);
  }
}
