package dev.drover.worker.session;

import dev.drover.model.SessionId;
import dev.drover.model.session.Order;
import dev.drover.model.session.Requests;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.inbox.OrderSequence;
import dev.drover.platform.members.WorkerReport;
import dev.drover.worker.provision.DelegationTokens;
import dev.drover.worker.workspace.AgentActivity;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The sessions on this worker. Its methods are synchronized because the inbox, the heartbeat and
 * the sessions' own loops all call them; only {@link #close} waits for anything, and not under the
 * lock.
 */
public final class HostedSessions implements AutoCloseable {
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(15);

  /** Makes the parts that run one epoch of a session. */
  public interface Factory {
    HostedSession create(SessionId session, int epoch, Order.Open open);
  }

  private final Factory factory;
  private final DelegationTokens delegationTokens;
  private final Ownerships ownerships;
  private final OrderSequence sequence = new OrderSequence();
  private final Map<SessionId, HostedSession> current = new HashMap<>();
  private boolean draining;
  private boolean closed;

  public HostedSessions(Factory factory, DelegationTokens delegationTokens, Ownerships ownerships) {
    this.ownerships = ownerships;
    this.factory = factory;
    this.delegationTokens = delegationTokens;
  }

  /** Passes a message to its session. An order that is repeated or out of turn is dropped. */
  public synchronized void route(InboxMessage message) {
    SessionId session = message.session();
    Optional<HostedSession> hosted = Optional.ofNullable(current.get(session));
    if (message.body() instanceof InboxMessage.TakeOrder take) {
      if (!closed && sequence.admits(session, message.epoch(), take.order())) {
        if (take.order().task() instanceof Order.Open) {
          ownerships.begin(session, message.epoch(), take.heard());
        }
        take(session, message.epoch(), take.order());
      }
    } else if (message.body() instanceof InboxMessage.ReadUpTo read) {
      hosted
          .filter(held -> held.epoch() == message.epoch())
          .ifPresent(held -> held.wasReadUpTo(read.seq()));
    } else if (message.body() instanceof InboxMessage.StillOwned owned) {
      ownerships.confirm(session, message.epoch(), owned.heard());
    } else {
      ownerships.end(session, message.epoch());
      sequence.end(session, message.epoch());
      hosted
          .filter(held -> held.epoch() <= message.epoch())
          .ifPresent(held -> held.end(HostedSession.End.REVOKED));
    }
  }

  public synchronized List<WorkerReport.HeldSession> report() {
    return current.values().stream()
        .map(HostedSession::report)
        .map(ownerships::describe)
        .map(held -> delegationTokens.tokenOf(held.id()).map(held::withToken).orElse(held))
        .toList();
  }

  public boolean isHosting(SessionId session) {
    return !whenAbsent(session).isDone();
  }

  public synchronized AgentActivity activityOf(SessionId session) {
    HostedSession hosted = current.get(session);
    if (hosted == null) {
      return AgentActivity.ABSENT;
    }
    return hosted.isBusy() ? AgentActivity.WORKING : AgentActivity.IDLE;
  }

  /** Completes once the session has no agent here. */
  public synchronized CompletableFuture<Void> whenAbsent(SessionId session) {
    HostedSession hosted = current.get(session);
    return hosted == null ? CompletableFuture.completedFuture(null) : hosted.ended();
  }

  /**
   * Releases the sessions of line agents. A controller releases the others, as only the log shows
   * that no turn is on its way.
   */
  public synchronized void drain() {
    draining = true;
    List.copyOf(current.values()).stream()
        .filter(hosted -> !hosted.hasTurns())
        .forEach(hosted -> hosted.end(HostedSession.End.DRAINED));
  }

  /** Keeps the line agents that come from now on. */
  public synchronized void undrain() {
    draining = false;
  }

  /**
   * A deleted session's id can be used again a day later. Until shortly before, a stray order for
   * it is still refused.
   */
  public void forgetLater(SessionId session) {
    CompletableFuture.delayedExecutor(
            Requests.WINDOW.dividedBy(2).toMillis(), TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              synchronized (this) {
                sequence.forget(session);
              }
            });
  }

  public synchronized boolean isBusy() {
    return current.values().stream().anyMatch(HostedSession::isBusy);
  }

  @Override
  public void close() {
    CompletableFuture<?>[] ending;
    synchronized (this) {
      closed = true;
      ending =
          List.copyOf(current.values()).stream()
              .map(hosted -> hosted.end(HostedSession.End.CLOSED))
              .toArray(CompletableFuture<?>[]::new);
    }
    CompletableFuture.allOf(ending)
        .completeOnTimeout(null, CLOSE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void take(SessionId session, int epoch, Order order) {
    if (!(order.task() instanceof Order.Open open)) {
      Optional.ofNullable(current.get(session)).ifPresent(held -> held.take(order));
      return;
    }
    HostedSession hosted = factory.create(session, epoch, open);
    if (open.settings().delegation() != null) {
      delegationTokens.issue(session);
    }
    HostedSession earlier = current.put(session, hosted);
    if (earlier != null) {
      // Two processes must never share a workspace and a conversation.
      hosted.waitFor(earlier.end(HostedSession.End.REVOKED));
    }
    hosted.ended().thenRun(() -> forget(session, hosted));
    hosted.take(order);
    if (draining && !hosted.hasTurns()) {
      hosted.end(HostedSession.End.DRAINED);
    }
  }

  private synchronized void forget(SessionId session, HostedSession hosted) {
    if (current.remove(session, hosted)) {
      delegationTokens.withdraw(session);
    }
    ownerships.end(session, hosted.epoch());
    sequence.end(session, hosted.epoch());
  }
}
