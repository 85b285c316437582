package dev.drover.gateway.service;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.replica.Outcome;
import dev.drover.gateway.replica.Replica;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Request;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Requests;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a request's event once, however often the request is repeated, and explains a refusal. */
final class Journal {
  private final Replica replica;

  Journal(Replica replica) {
    this.replica = replica;
  }

  /** Returns the event's seq. A repeat gets the first one's, whatever has happened since. */
  Future<Long> submit(Session session, @Nullable Request request, Supplier<Event> event) {
    Optional<Long> repeated = firstAnswer(session, request);
    if (repeated.isPresent()) {
      return Future.succeededFuture(repeated.get());
    }
    return append(event.get().requestedAs(request))
        .map(
            outcome -> {
              Rejection rejection = outcome.rejection();
              return rejection == null
                  ? outcome.seq()
                  : firstAnswer(requireNonNull(outcome.session()), request)
                      .orElseThrow(() -> refusal(rejection));
            });
  }

  Future<Outcome> append(Event event) {
    return replica.halted().isComplete()
        ? Future.failedFuture(replica.halted().result())
        : replica.appender().append(event);
  }

  static Optional<Long> firstAnswer(Session session, @Nullable Request request) {
    if (request == null) {
      return Optional.empty();
    }
    Optional<Requests.Seen> seen = session.requests().find(request, Instant.now());
    if (seen.isPresent() && !seen.get().request().equals(request)) {
      throw keyReused();
    }
    return seen.map(Requests.Seen::seq);
  }

  static Event event(SessionId session, Payload data) {
    return Event.of(session, Instant.now(), data);
  }

  static DroverException keyReused() {
    return new DroverException(
        "key_reused", "This idempotency key was used for another request. Use a new key.");
  }

  static DroverException refusal(Rejection why) {
    return switch (why) {
      case SESSION_STOPPED ->
          new DroverException("session_stopped", "The session has been stopped. Start a new one.");
      case NOT_OPEN ->
          new DroverException(
              "interaction_closed",
              "That interaction is not open: it was answered or cancelled, or never asked.");
      case NOT_QUEUED ->
          new DroverException(
              "not_queued",
              "That prompt is not waiting: it has started or ended, or was never sent. Interrupt it, if it runs.");
      case NOT_PARKED ->
          new DroverException("not_parked", "The session is not parked. Park it first.");
      case STALE_SETTINGS ->
          new DroverException(
              "settings_changed", "Others keep changing the session's settings. Try again.");
      case TOO_MANY_SHARES ->
          new DroverException(
              "conflict",
              "A session is shared with at most "
                  + Session.MAX_SHARES
                  + " users. Remove one, or share it with '*'.");
      default ->
          new DroverException("conflict", "The session's log refused the request: " + why + ".");
    };
  }
}
