package dev.drover.gateway.sessions;

import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.FoldVersions;
import dev.drover.model.session.OpenChannel;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Requests;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a request's event once, however often the request is repeated, and explains a refusal. */
public final class RequestWriter {
  private final SessionLog log;
  private final BooleanSupplier allKnowThirdFold;
  private final InstantSource clock;

  public RequestWriter(SessionLog log, BooleanSupplier allKnowThirdFold, InstantSource clock) {
    this.allKnowThirdFold = allKnowThirdFold;
    this.log = log;
    this.clock = clock;
  }

  /** An event of this moment. */
  public Event event(SessionId session, Payload data) {
    return Event.of(session, clock.instant(), data);
  }

  /** Returns the event's seq. A repeat gets the first one's, whatever has happened since. */
  public Future<Long> submit(Session session, @Nullable Request request, Supplier<Event> event) {
    return once(
        session,
        request,
        () ->
            append(event.get().requestedAs(request))
                .map(outcome -> seqOf(outcome, session.id(), request)));
  }

  /**
   * Does a request's work, unless an earlier request with its key has written an event.
   *
   * @param repeat makes the answer from the seq of that event
   */
  public <T> Future<T> once(
      Session session,
      @Nullable Request request,
      Function<Long, Future<T>> repeat,
      Supplier<Future<T>> work) {
    return firstAnswer(session, request).map(repeat).orElseGet(work);
  }

  /** The same, for work whose answer is its event's seq. */
  public Future<Long> once(
      Session session, @Nullable Request request, Supplier<Future<Long>> work) {
    return once(session, request, Future::succeededFuture, work);
  }

  /** Refuses an event at which a running gateway would stop reading the log. */
  public Future<AppendOutcome> append(Event event) {
    if (FoldVersions.neededFor(event.data()) >= 3 && !allKnowThirdFold.getAsBoolean()) {
      return Future.failedFuture(
          ErrorCode.UPGRADE_REQUIRED.exception(
              "A service of an earlier release is running, which knows neither 'recovery', 'onFailure', teams, a prompt's own agent, secret answers nor commands in a workspace. Upgrade it first."));
    }
    return log.halted().isComplete()
        ? Future.failedFuture(log.halted().result())
        : log.append(event);
  }

  /** The seq of the event that an earlier request with this key wrote. */
  public Optional<Long> firstAnswer(Session session, @Nullable Request request) {
    if (request == null) {
      return Optional.empty();
    }
    Optional<Requests.Seen> seen = session.requests().find(request, clock.instant());
    if (seen.isPresent() && !seen.get().request().equals(request)) {
      throw keyReused();
    }
    return seen.map(Requests.Seen::seq);
  }

  private long seqOf(AppendOutcome outcome, SessionId id, @Nullable Request request) {
    Rejection rejection = outcome.rejection();
    if (rejection == null) {
      return outcome.seq();
    }
    Session session = outcome.session();
    if (session == null || session.phase() == Session.Phase.DELETED) {
      throw NotFound.session(id.value());
    }
    return firstAnswer(session, request).orElseThrow(() -> refusal(rejection));
  }

  public static DroverException keyReused() {
    return ErrorCode.KEY_REUSED.exception(
        "This idempotency key was used for another request. Use a new key.");
  }

  public static DroverException refusal(Rejection why) {
    return switch (why) {
      case SESSION_STOPPED ->
          ErrorCode.SESSION_STOPPED.exception("The session has been stopped. Start a new one.");
      case NOT_OPEN ->
          ErrorCode.INTERACTION_CLOSED.exception(
              "That interaction is not open: it was answered or cancelled, or never asked.");
      case NOT_QUEUED ->
          ErrorCode.NOT_QUEUED.exception(
              "That prompt is not waiting: it has started or ended, or was never sent. Interrupt it, if it runs.");
      case NOT_PARKED ->
          ErrorCode.NOT_PARKED.exception("The session is not parked. Park it first.");
      case NOT_DUE ->
          ErrorCode.NOT_PARKED.exception(
              "The session no longer waits, so there is nothing to resume.");
      case STALE_SETTINGS ->
          ErrorCode.SETTINGS_CHANGED.exception(
              "Others keep changing the session's settings. Try again.");
      case TOO_MANY_CHANNELS ->
          ErrorCode.TOO_MANY_CHANNELS.exception(
              "A session has at most %d commands, terminals and ports open. Close one."
                  .formatted(OpenChannel.MAX_PER_SESSION));
      case TOO_MANY_SHARES ->
          ErrorCode.CONFLICT.exception(
              "A session is shared with at most "
                  + Session.MAX_SHARES
                  + " users. Remove one, or share it with '*'.");
      default ->
          ErrorCode.CONFLICT.exception("The session's log refused the request: " + why + ".");
    };
  }
}
