package dev.drover.gateway.control;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Change;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Stops the children of sessions that have stopped. Like the controller, it looks only at how
 * things stand, so a stop that a crash has lost is requested again. A child is a task, and so is
 * among the active sessions until it has stopped.
 */
public final class OrphanStopper implements SessionLog.Listener {
  public static final String REASON = "Its parent has stopped.";

  private final SessionLog log;
  private final Predicate<SessionId> isOwned;
  private final InstantSource clock;
  private final Faults faults;

  /** The parents whose children are being stopped. */
  private final Set<SessionId> inFlight = new HashSet<>();

  public OrphanStopper(
      SessionLog log, Predicate<SessionId> isOwned, InstantSource clock, Faults faults) {
    this.log = log;
    this.isOwned = isOwned;
    this.clock = clock;
    this.faults = faults;
  }

  @Override
  public void onChange(Change change) {
    Session session = change.after();
    if (session.settings().delegation() != null && session.hasBegunToStop()) {
      check(session.id());
    }
  }

  public void tick() {
    runningChildren()
        .map(child -> requireNonNull(child.settings().parent()))
        .distinct()
        .toList()
        .forEach(this::check);
  }

  private void check(SessionId parent) {
    if (log.halted().isComplete() || !inFlight.add(parent)) {
      return;
    }
    find(parent)
        .compose(
            found ->
                found.map(Session::hasBegunToStop).orElse(true)
                    ? stopChildrenOf(parent)
                    : Future.succeededFuture())
        .onFailure(failure -> faults.retrying(OrphanStopper.class, parent, failure))
        .onComplete(done -> inFlight.remove(parent));
  }

  /**
   * A child's partition may be read ahead of its parent's. A parent that is still unknown after
   * catching up was deleted.
   */
  private Future<Optional<Session>> find(SessionId parent) {
    return log.find(parent)
        .compose(
            found ->
                found.isPresent()
                    ? Future.succeededFuture(found)
                    : log.catchUp().compose(caughtUp -> log.find(parent)));
  }

  private Future<Void> stopChildrenOf(SessionId parent) {
    return Future.join(
            runningChildren()
                .filter(child -> parent.equals(child.settings().parent()))
                .map(child -> stop(child.id()))
                .toList())
        .mapEmpty();
  }

  /** Never fails: the next tick finds a child that is still running. */
  private Future<AppendOutcome> stop(SessionId child) {
    ControlRequested stop = new ControlRequested(ControlRequested.Action.STOP, Decider.BY, REASON);
    return Futures.attempt(() -> log.append(Event.of(child, clock.instant(), stop)))
        .onFailure(failure -> faults.retrying(OrphanStopper.class, child, failure))
        .otherwiseEmpty();
  }

  private Stream<Session> runningChildren() {
    return log.active().values().stream()
        .filter(
            session ->
                session.settings().parent() != null
                    && !session.hasBegunToStop()
                    && isOwned.test(session.id()));
  }
}
