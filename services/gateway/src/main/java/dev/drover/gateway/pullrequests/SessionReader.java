package dev.drover.gateway.pullrequests;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.SessionId;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.SeqRange;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads from a session's log what its pull request needs to know. */
final class SessionReader {
  /** How many turns back an answer is looked for. */
  private static final int MAX_TURNS = 20;

  private final Context context;
  private final SessionLog log;
  private final Blobs blobs;
  private final Prices prices;
  private final @Nullable URI publicUrl;

  SessionReader(
      Context context, SessionLog log, Blobs blobs, Prices prices, @Nullable URI publicUrl) {
    this.context = context;
    this.log = log;
    this.blobs = blobs;
    this.prices = prices;
    this.publicUrl = publicUrl;
  }

  Future<SessionReport> reportOn(Session session) {
    return latestEnd(
            session.id(),
            0,
            session.takenBack(),
            end -> end.status() == TurnStatus.SUCCEEDED || end.check() != null)
        .map(
            end ->
                new SessionReport(
                    session.id(),
                    session.workingAgent(),
                    end.map(TurnCompleted::text).filter(text -> !text.isBlank()).orElse(null),
                    session.check(),
                    prices.total(session.spending()),
                    publicUrl == null
                        ? null
                        : publicUrl.toString().replaceFirst("/$", "")
                            + "/sessions/"
                            + session.id()));
  }

  /** How the latest turn after that event has ended. */
  Future<Optional<TurnCompleted>> latestEnd(SessionId session, long after) {
    return latestEnd(session, after, List.of(), any -> true);
  }

  /** An idempotency key is kept for a day, and an outage may be longer. */
  Future<Boolean> hasReviewAfter(SessionId session, long after) {
    return log.query(
        store -> {
          List<PromptSubmitted> reviews = new ArrayList<>();
          store
              .scansOf(session)
              .forwards(
                  after,
                  Long.MAX_VALUE,
                  "prompt.submitted"::equals,
                  event -> {
                    if (eventOf(event).data() instanceof PromptSubmitted prompt
                        && prompt.cause() == Cause.REVIEW) {
                      reviews.add(prompt);
                    }
                    return reviews.isEmpty();
                  });
          return !reviews.isEmpty();
        });
  }

  private Future<Optional<TurnCompleted>> latestEnd(
      SessionId session, long after, List<SeqRange> leftOut, Predicate<TurnCompleted> wanted) {
    return log.query(
            store -> {
              List<Event> ends = new ArrayList<>();
              store
                  .scansOf(session)
                  .backwards(
                      after,
                      Long.MAX_VALUE,
                      "turn.completed"::equals,
                      event -> {
                        if (SeqRange.anyHolds(leftOut, event.seq())) {
                          return true;
                        }
                        Event end = eventOf(event);
                        ends.add(end);
                        return !wanted.test((TurnCompleted) end.data()) && ends.size() < MAX_TURNS;
                      });
              return ends.stream()
                  .filter(end -> wanted.test((TurnCompleted) end.data()))
                  .findFirst();
            })
        .compose(
            found ->
                context.executeBlocking(
                    () -> found.map(end -> (TurnCompleted) blobs.wholeData(end)), false));
  }

  private static Event eventOf(PublishedEvent published) {
    return EventCodec.readPublished(published.tree()).event();
  }
}
