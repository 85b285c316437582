package dev.drover.gateway.control;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.session.Lease;
import dev.drover.model.session.Order;
import dev.drover.model.session.Session;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Membership;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes to workers' inboxes: orders until they are taken, revocations, and how far it has read.
 */
final class OrderSender {
  /** Longer than a heartbeat, which is how a worker says what it has taken. */
  private static final Duration RESEND_AFTER = Membership.INTERVAL.plusMillis(500);

  /** A quarter of a worker's budget, so that a steady stream never has to pause. */
  private static final int READ_REPORT_BYTES = 1 << 20;

  /** What has been sent for a session's current epoch. */
  private static final class Progress {
    final int epoch;
    int lastOrder;
    Instant orderedAt = Instant.EPOCH;
    long unreportedBytes;

    Progress(int epoch) {
      this.epoch = epoch;
    }
  }

  private final SessionLog log;
  private final WorkerMessenger messenger;
  private final LongSupplier lastHeartbeat;
  private final InstantSource clock;
  private final Faults faults;
  private final Map<SessionId, Progress> progress = new HashMap<>();

  BooleanSupplier paused = () -> false;

  /** {@code lastHeartbeat} gives the offset of the last heartbeat that this gateway has read. */
  OrderSender(
      SessionLog log,
      WorkerMessenger messenger,
      LongSupplier lastHeartbeat,
      InstantSource clock,
      Faults faults) {
    this.log = log;
    this.messenger = messenger;
    this.lastHeartbeat = lastHeartbeat;
    this.clock = clock;
    this.faults = faults;
  }

  void onChange(Change change) {
    Session session = change.after();
    Lease lease = session.lease();
    Session before = change.before();
    if (before != null
        && before.lease() != null
        && (lease == null || session.epoch() != before.epoch())) {
      messenger.send(
          before.lease().worker(), session.id(), before.epoch(), new InboxMessage.Revoke());
    }
    if (lease == null) {
      forget(session.id());
      return;
    }
    Progress sent = progressOf(session);
    sendOrdersAfter(sent.lastOrder, session, lease);
    sent.unreportedBytes += change.events().stream().mapToInt(PublishedEvent::size).sum();
    if (sent.unreportedBytes >= READ_REPORT_BYTES) {
      sent.unreportedBytes = 0;
      reportRead(lease.worker(), session.id(), session.epoch());
    }
  }

  /**
   * A worktree, and a sandbox in a directory, leave files in the repository of a user. Any worker
   * may have a copy. One that misses this lists its copy as a leftover later.
   */
  void unlinkIfStopped(Change change, Fleet fleet) {
    Session session = change.after();
    Session before = change.before();
    if (session.phase() == Session.Phase.STOPPED
        && (before == null || !before.hasStopped())
        && session.settings().workspace().path() != null) {
      fleet
          .live(Role.WORKER)
          .filter(worker -> worker.knows(Format.UNLINK_1))
          .forEach(
              worker ->
                  messenger.tell(worker.incarnation(), new WorkerRequest.Unlink(session.id())));
    }
  }

  void forget(SessionId session) {
    progress.remove(session);
  }

  /** Sends again the orders that a live worker's last heartbeat shows it has not taken. */
  void resend(List<Session> sessions, Fleet fleet) {
    Map<SessionId, WorkerReport.HeldSession> reported =
        fleet
            .live(Role.WORKER)
            .flatMap(worker -> worker.report().sessions().stream())
            .collect(
                Collectors.toMap(
                    WorkerReport.HeldSession::id, t -> t, (a, b) -> a.epoch() > b.epoch() ? a : b));
    for (Session session : sessions) {
      faults.isolate(
          OrderSender.class, session.id(), () -> resend(session, reported.get(session.id())));
    }
  }

  private void resend(Session session, WorkerReport.@Nullable HeldSession reported) {
    Lease lease = session.lease();
    if (lease != null && !lease.orders().isEmpty() && isDue(progressOf(session))) {
      int taken = reported != null && reported.epoch() == session.epoch() ? reported.order() : 0;
      sendOrdersAfter(taken, session, lease);
    }
  }

  /** An epoch that this replica has not yet seen is not over. */
  static boolean isOver(int epoch, Session session) {
    return session.epoch() > epoch || (session.epoch() == epoch && session.lease() == null);
  }

  /** Revokes a session that a heartbeat lists if its epoch is over, or lets its output go on. */
  void check(Incarnation worker, WorkerReport.HeldSession held) {
    withSession(
        held.id(),
        session -> {
          if (isOver(held.epoch(), session)) {
            messenger.send(worker, held.id(), held.epoch(), new InboxMessage.Revoke());
          } else if (held.throttled()) {
            reportRead(worker, held.id(), held.epoch());
          }
        });
  }

  /**
   * Tells a worker which of the sessions that it is in doubt about are still its own. This gateway
   * may have been cut off too, so it first reads the log to its end.
   */
  void confirm(Incarnation worker, List<WorkerReport.HeldSession> doubted) {
    if (doubted.isEmpty()) {
      return;
    }
    InboxMessage.StillOwned answer = new InboxMessage.StillOwned(lastHeartbeat.getAsLong());
    log.catchUp()
        .onFailure(failure -> faults.retrying(OrderSender.class, doubted.get(0).id(), failure))
        .onSuccess(
            current ->
                doubted.stream()
                    .filter(held -> !log.halted().isComplete() && isOwner(worker, held))
                    .forEach(held -> messenger.send(worker, held.id(), held.epoch(), answer)));
  }

  private boolean isOwner(Incarnation worker, WorkerReport.HeldSession held) {
    Session session = log.active().get(held.id());
    return session != null
        && session.epoch() == held.epoch()
        && session.lease() != null
        && session.lease().worker().equals(worker);
  }

  /** A worker cannot tell whether the log took its checkpoint, so it deletes no copy unasked. */
  void check(Incarnation worker, WorkerReport.StoredWorkspace copy) {
    SessionId id = copy.id();
    CheckpointId expired = copy.expired();
    withSession(
        id,
        session -> {
          if (session.phase() == Session.Phase.DELETED) {
            messenger.tell(worker, new WorkerRequest.Discard(id, null));
            return;
          }
          if (session.phase() == Session.Phase.STOPPED && copy.linked()) {
            messenger.tell(worker, new WorkerRequest.Unlink(id));
          }
          if (expired != null) {
            boolean isLatest = expired.equals(session.continuity().checkpoint());
            log.query(store -> isLatest || store.hasCheckpoint(id, expired))
                .onFailure(failure -> faults.retrying(OrderSender.class, id, failure))
                .onSuccess(
                    accepted -> {
                      if (accepted) {
                        messenger.tell(worker, new WorkerRequest.Discard(id, expired));
                      }
                    });
          }
        });
  }

  /** If this fails, the worker's next heartbeat brings the session up again. */
  private void withSession(SessionId id, Consumer<Session> action) {
    log.find(id)
        .onFailure(failure -> faults.retrying(OrderSender.class, id, failure))
        .onSuccess(found -> faults.isolate(OrderSender.class, id, () -> found.ifPresent(action)));
  }

  /** A clock that was set back must not put off a resend, hence the absolute value. */
  private boolean isDue(Progress sent) {
    return Duration.between(sent.orderedAt, clock.instant()).abs().compareTo(RESEND_AFTER) > 0;
  }

  private Progress progressOf(Session session) {
    return progress.compute(
        session.id(),
        (id, old) ->
            old != null && old.epoch == session.epoch() ? old : new Progress(session.epoch()));
  }

  private void sendOrdersAfter(int number, Session session, Lease lease) {
    Progress sent = progressOf(session);
    for (Order order : lease.orders()) {
      if (order.number() > number) {
        messenger.send(
            lease.worker(),
            session.id(),
            session.epoch(),
            new InboxMessage.TakeOrder(order, lastHeartbeat.getAsLong()));
        sent.lastOrder = order.number();
        sent.orderedAt = clock.instant();
      }
    }
  }

  private void reportRead(Incarnation worker, SessionId session, int epoch) {
    if (!paused.getAsBoolean()) {
      messenger.send(worker, session, epoch, new InboxMessage.ReadUpTo(log.readUpTo(session)));
    }
  }
}
