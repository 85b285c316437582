package dev.drover.worker.session;

import dev.drover.model.SessionId;
import dev.drover.platform.members.HeartbeatLease;
import dev.drover.platform.members.Membership;
import dev.drover.platform.members.WorkerReport.HeldSession;
import dev.drover.platform.pace.Pace;
import dev.drover.worker.egress.Ownership;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells, for each session that runs here, whether this worker is sure that it still owns it.
 *
 * <p>Gateways give a session to another worker only once this one is lost, or no longer lists the
 * session as served. So the worker is sure while its {@link HeartbeatLease} runs, unless it was
 * counted as lost and no gateway has named it as the owner since. Thread-safe.
 */
public final class Ownerships {
  private static final Logger LOG = LoggerFactory.getLogger(Ownerships.class);

  private final Pace pace;
  private final Runnable beatNow;
  private final Map<SessionId, Claim> claims = new ConcurrentHashMap<>();

  /** Absent until the worker has joined the fleet. */
  private volatile @Nullable HeartbeatLease lease;

  /** The last return that the gateways were asked about. Owned by the reader of heartbeats. */
  private long announcedReturn = -1;

  public Ownerships(CompletableFuture<Membership> membership, Pace pace) {
    this(
        membership.thenApply(Membership::lease),
        () -> membership.thenAccept(Membership::beatNow),
        pace);
  }

  Ownerships(CompletableFuture<HeartbeatLease> joined, Runnable beatNow, Pace pace) {
    this.pace = pace;
    this.beatNow = beatNow;
    joined.thenAccept(
        granted -> {
          lease = granted;
          granted.onRenewal(() -> onRenewal(granted.returnedAt()));
        });
  }

  /** For the proxy of one epoch. If that epoch has already ended here, it is never sure. */
  public Ownership of(SessionId session, int epoch) {
    Claim claim = find(session, epoch).orElseGet(() -> new Claim(epoch, -1).end());
    claim.served = true;
    // Gateways hold a move back only once they know of the proxy.
    beatNow.run();
    return claim;
  }

  /** {@code heard} is the last heartbeat that the gateway had read when it sent the order. */
  void begin(SessionId session, int epoch, long heard) {
    Claim earlier = claims.put(session, new Claim(epoch, heard));
    if (earlier != null) {
      earlier.end();
    }
  }

  void confirm(SessionId session, int epoch, long heard) {
    find(session, epoch)
        .ifPresent(
            claim -> {
              claim.heard.accumulateAndGet(heard, Math::max);
              claim.releaseIfSure();
            });
  }

  /** Ends that epoch, or an earlier one. */
  void end(SessionId session, int epoch) {
    Claim claim = claims.get(session);
    if (claim != null && claim.epoch <= epoch) {
      // In this order, as another worker may get the session once a heartbeat leaves it out.
      claim.end();
      if (claims.remove(session, claim) && claim.served) {
        beatNow.run();
      }
    }
  }

  /** Adds what the gateways must know of the session's proxy, if it has one. */
  HeldSession describe(HeldSession held) {
    return find(held.id(), held.epoch())
        .filter(claim -> claim.served)
        .map(
            claim ->
                held.withNetwork(
                    claim.isInDoubt() ? HeldSession.Network.IN_DOUBT : HeldSession.Network.SERVED))
        .orElse(held);
  }

  private Optional<Claim> find(SessionId session, int epoch) {
    return Optional.ofNullable(claims.get(session)).filter(claim -> claim.epoch == epoch);
  }

  private void onRenewal(long returnedAt) {
    claims.values().forEach(Claim::releaseIfSure);
    if (returnedAt != announcedReturn) {
      announcedReturn = returnedAt;
      long doubted =
          claims.values().stream().filter(claim -> claim.served && claim.isInDoubt()).count();
      if (doubted > 0) {
        LOG.warn(
            "This worker was counted as lost. {} session(s) have no network until a gateway confirms that they are still its own",
            doubted);
        beatNow.run();
      }
    }
  }

  /** This worker's claim to one epoch of a session. */
  private final class Claim implements Ownership {
    final int epoch;

    /** The last heartbeat that a gateway had read when it named this worker as the owner. */
    final AtomicLong heard;

    /** Whether a proxy relies on it. */
    volatile boolean served;

    private final Set<CompletableFuture<Void>> waiting = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;

    Claim(int epoch, long heard) {
      this.epoch = epoch;
      this.heard = new AtomicLong(heard);
    }

    /**
     * Heartbeats are too rare at rest to keep the lease running. But only a process that holds the
     * broker and hears no other process rests, so nobody could take its sessions.
     */
    @Override
    public boolean isSure() {
      HeartbeatLease current = lease;
      return current != null && (current.isRunning() || pace.isResting()) && !isInDoubt() && !ended;
    }

    @Override
    @SuppressWarnings("CollectionUndefinedEquality") // Each future is removed by its identity.
    public CompletableFuture<Void> whenSure() {
      CompletableFuture<Void> sure = new CompletableFuture<>();
      waiting.add(sure);
      sure.whenComplete((done, cancelled) -> waiting.remove(sure));
      releaseIfSure();
      if (!sure.isDone()) {
        pace.wake();
      }
      return sure;
    }

    boolean isInDoubt() {
      HeartbeatLease current = lease;
      return current != null && heard.get() < current.returnedAt();
    }

    void releaseIfSure() {
      if (!waiting.isEmpty() && isSure()) {
        waiting.forEach(sure -> sure.complete(null));
      }
    }

    Claim end() {
      ended = true;
      return this;
    }
  }
}
