package dev.drover.gateway.access;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.store.Change;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ends the streams and the long waits whose caller has lost the right to them. */
public final class StreamPermits implements SessionLog.Listener {
  /** An open stream's claim to go on. */
  public final class Permit {
    private final Caller caller;
    private final Predicate<SessionId> follows;
    private final Consumer<Problem> end;

    private Permit(Caller caller, Predicate<SessionId> follows, Consumer<Problem> end) {
      this.caller = caller;
      this.follows = follows;
      this.end = end;
    }

    public void release() {
      permits.remove(this);
    }

    private void withdraw(DroverException why) {
      if (permits.remove(this)) {
        end.accept(Problem.of(why));
      }
    }
  }

  private final Authenticator authenticator;
  private final Faults faults;
  private final Set<Permit> permits = new LinkedHashSet<>();

  public StreamPermits(Authenticator authenticator, Faults faults) {
    this.faults = faults;
    this.authenticator = authenticator;
  }

  /**
   * Take the permit before the access check, so that no change falls between the two.
   *
   * @param follows whether the stream tells of a session
   * @param end ends the stream
   */
  public Permit take(Caller caller, Predicate<SessionId> follows, Consumer<Problem> end) {
    Permit permit = new Permit(caller, follows, end);
    if (!caller.equals(Caller.ROOT)) {
      permits.add(permit);
    }
    return permit;
  }

  /** Fails as soon as the caller loses the right to the answer. */
  public <T> Future<T> whilePermitted(
      Caller caller, Predicate<SessionId> follows, Supplier<Future<T>> wait) {
    Promise<T> result = Promise.promise();
    Permit permit =
        take(caller, follows, why -> result.tryFail(new DroverException(why.code(), why.detail())));
    Futures.attempt(wait).onComplete(result::tryComplete, result::tryFail);
    return result.future().andThen(done -> permit.release());
  }

  /** Ends the streams whose tokens have expired or been revoked. */
  public void tick() {
    review(
        null,
        permit -> authenticator.objectionTo(permit.caller).filter(ErrorCode.UNAUTHORIZED::matches));
  }

  /** Whether the token of an open stream expires before that time. */
  public boolean hasWorkBefore(Instant time) {
    return permits.stream()
        .flatMap(permit -> Stream.ofNullable(permit.caller.expiresAt()))
        .anyMatch(time::isAfter);
  }

  /** This listener must hear of a change before any listener that passes the change on. */
  @Override
  public void onChange(Change change) {
    Session before = change.before();
    Session after = change.after();
    if (before == null || before.sharedWith().equals(after.sharedWith())) {
      return;
    }
    review(
        after.id(),
        permit ->
            permit.caller.mayRead(before)
                    && !permit.caller.mayRead(after)
                    && permit.follows.test(after.id())
                ? Optional.of(
                    ErrorCode.ACCESS_CHANGED.exception(
                        "A session that you follow is no longer shared with you. Ask its owner."))
                : Optional.empty());
  }

  /** A permit that cannot be judged is withdrawn, and no permit's failure spares another. */
  private void review(
      @Nullable SessionId session, Function<Permit, Optional<DroverException>> objection) {
    for (Permit permit : List.copyOf(permits)) {
      if (!faults.isolate(
          StreamPermits.class,
          session,
          () -> objection.apply(permit).ifPresent(permit::withdraw))) {
        faults.isolate(
            StreamPermits.class,
            session,
            () ->
                permit.withdraw(
                    ErrorCode.ACCESS_CHANGED.exception(
                        "Your access could not be checked. Connect again.")));
      }
    }
  }
}
