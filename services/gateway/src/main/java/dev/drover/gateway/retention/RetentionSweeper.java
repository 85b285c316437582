package dev.drover.gateway.retention;

import dev.drover.gateway.control.OwnedPartitions;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.CheckpointId;
import dev.drover.model.Daemons;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import dev.drover.platform.bases.BaseSweeper;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.config.Retention;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Removes what is older than the retention settings allow. Each gateway prunes its own store. The
 * log, the sessions and the blobs are shared, so it sweeps those only in the partitions it owns.
 */
public final class RetentionSweeper implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Retention retention;
  private final Context context;
  private final SessionLog log;
  private final Blobs blobs;
  private final Supplier<OwnedPartitions> owned;
  private final Function<SessionId, Future<?>> deleteSession;
  private final Supplier<Future<Set<String>>> neededUploads;
  private final HistoryUpkeep history;
  private final InstantSource clock;
  private final Faults faults;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-retention"));

  /**
   * @param deleteSession is called on the event loop
   * @param neededUploads is too, and gives the ids of those that must stay, however old
   */
  public RetentionSweeper(
      Retention retention,
      Context context,
      SessionLog log,
      Blobs blobs,
      Supplier<OwnedPartitions> owned,
      Function<SessionId, Future<?>> deleteSession,
      Supplier<Future<Set<String>>> neededUploads,
      HistoryUpkeep history,
      InstantSource clock,
      Faults faults) {
    this.retention = retention;
    this.context = context;
    this.log = log;
    this.blobs = blobs;
    this.owned = owned;
    this.deleteSession = deleteSession;
    this.neededUploads = neededUploads;
    this.history = history;
    this.clock = clock;
    this.faults = faults;
  }

  /** Sweeps at each of the settings' intervals, on a thread of its own. */
  public void start() {
    retention.schedule(this::sweep, thread);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  /** Blocks. A step that fails is left to the next sweep, and skips no other step. */
  void sweep() {
    Instant now = clock.instant();
    Duration sessionsKept = retention.sessions();
    if (sessionsKept != null) {
      attempt(null, () -> expireSessions(now.minus(sessionsKept)));
    }
    attempt(null, () -> trimLog(now));
    // Before the pruning, which forgets the deleted sessions whose blobs are to go.
    attempt(null, () -> sweepBlobs(now));
    if (owned.get().partitions().contains(0)) {
      attempt(null, () -> new BaseSweeper(blobs.store(), retention.interval()).sweep(now));
    }
    attempt(null, () -> history.prune(now));
  }

  private void trimLog(Instant now) {
    IntConsumer trim = history.plan(now);
    for (int partition : owned.get().partitions()) {
      attempt(null, () -> trim.accept(partition));
    }
  }

  private void expireSessions(Instant unusedSince) {
    for (SessionId id : onLoop(() -> log.query(store -> store.unusedSince(unusedSince)))) {
      attempt(id, () -> expire(id, unusedSince));
    }
  }

  private void expire(SessionId id, Instant unusedSince) {
    if (owned.get().covers(id)
        && find(id).filter(session -> isOver(session, unusedSince)).isPresent()) {
      onLoop(() -> deleteSession.apply(id).mapEmpty());
    }
  }

  private static boolean isOver(Session session, Instant unusedSince) {
    return session.span().updatedAt().isBefore(unusedSince)
        && (session.hasStopped() || (!session.hasWork() && session.channels().isEmpty()));
  }

  /** The blobs of a session that this log does not know stay, as they may be another cluster's. */
  private void sweepBlobs(Instant now) {
    // A session's objects come together, and it is swept once the listing has left them.
    AtomicReference<@Nullable SessionId> listed = new AtomicReference<>();
    blobs
        .store()
        .list(
            Blobs.SESSIONS,
            object -> {
              SessionId owner = Blobs.ownerOf(object.key()).orElse(null);
              if (!Objects.equals(owner, listed.get())) {
                sweepBlobsIfOwned(listed.getAndSet(owner), now);
              }
              blobs.expireShortLived(object, now);
            });
    sweepBlobsIfOwned(listed.get(), now);
    blobs.expireUnclaimed(now, onLoop(neededUploads));
  }

  private void sweepBlobsIfOwned(@Nullable SessionId id, Instant now) {
    if (id != null && owned.get().covers(id)) {
      attempt(id, () -> find(id).ifPresent(session -> sweepBlobs(session, now)));
    }
  }

  private void sweepBlobs(Session session, Instant now) {
    if (session.phase() == Session.Phase.DELETED) {
      blobs.erase(session.id());
      return;
    }
    if (!history.sweep(session.id(), now)) {
      return;
    }
    CheckpointId latest = session.continuity().checkpoint();
    if (latest != null) {
      // A turn can be forked for as long as its events are kept.
      new Checkpoints(blobs.store(), session.id())
          .collectGarbage(
              onLoop(() -> log.query(store -> store.oldestCheckpoint(session.id())))
                  .orElse(latest));
    }
    Duration kept = retention.events();
    // A prompt or an edit that is yet to take effect needs its blobs, however old. And a blob is
    // older than its event.
    if (kept != null
        && session.queue().isEmpty()
        && session.turn() == null
        && session.continuity().edits().isEmpty()) {
      Instant byAge = now.minus(kept);
      Instant oldestEvent = history.keptSince(session.id()).filter(byAge::isAfter).orElse(byAge);
      blobs.expire(session.id(), oldestEvent.minus(PATIENCE));
    }
  }

  private Optional<Session> find(SessionId id) {
    return onLoop(() -> log.find(id));
  }

  private <T> T onLoop(Supplier<Future<T>> task) {
    return Futures.attemptOn(context, task)
        .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .await();
  }

  private void attempt(@Nullable SessionId session, Runnable step) {
    try {
      if (!thread.isShutdown()) {
        step.run();
      }
    } catch (Exception e) {
      // Future.await also throws checked exceptions, which it does not declare.
      if (!thread.isShutdown()) {
        faults.retrying(RetentionSweeper.class, session, e);
      }
    }
  }
}
