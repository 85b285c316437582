package dev.drover.gateway.fleet;

import dev.drover.gateway.api.Status;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Waiter;
import dev.drover.model.api.DrainPreview;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Membership;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Asks workers to drain, and to take sessions again. */
public final class Workers {
  private static final Duration PATIENCE = Membership.INTERVAL.multipliedBy(3);

  private final FleetDirectory directory;
  private final SessionLog log;
  private final WorkerMessenger messenger;
  private final Waiter waiter;

  public Workers(
      FleetDirectory directory, SessionLog log, WorkerMessenger messenger, Waiter waiter) {
    this.directory = directory;
    this.log = log;
    this.messenger = messenger;
    this.waiter = waiter;
  }

  DrainPreview preview(String id) {
    Member worker = directory.worker(id);
    return DrainPreviews.of(
        worker, sessionsOf(worker).toList(), directory.live(), directory::needsOf);
  }

  /** Answers once the worker has said that it takes no more sessions. */
  Future<Status> drain(String id) {
    Member worker = directory.worker(id);
    messenger.tell(worker.incarnation(), new WorkerRequest.Drain());
    return await(() -> !isLive(worker), worker, "has not answered").map(new Status("draining"));
  }

  /** Answers once the worker has said that it takes sessions. */
  Future<Status> undrain(String id) {
    Member worker = directory.worker(id);
    Status live = new Status("live");
    if (!worker.knows(Format.UNDRAIN_1)) {
      if (worker.isLive()) {
        return Future.succeededFuture(live);
      }
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "Worker %s runs an earlier release, which cannot undo a drain. Restart it, and it takes sessions again."
              .formatted(id));
    }
    // A controller frees a line agent that its worker has dropped only while that worker drains.
    return await(
            () -> isLive(worker) || sessionsOf(worker).allMatch(held -> held.settings().turns()),
            worker,
            "is still ending its line agents")
        .compose(ended -> messenger.ask(worker.incarnation(), new WorkerRequest.Undrain()))
        .compose(agreed -> await(() -> isLive(worker), worker, "has not answered"))
        .map(live);
  }

  private boolean isLive(Member worker) {
    return directory.live().stream()
        .anyMatch(now -> now.incarnation().equals(worker.incarnation()));
  }

  private Stream<Session> sessionsOf(Member worker) {
    return log.active().values().stream()
        .filter(
            session ->
                session.lease() != null && session.lease().worker().equals(worker.incarnation()));
  }

  private Future<Void> await(BooleanSupplier condition, Member worker, String otherwise) {
    return waiter
        .until(condition, PATIENCE)
        .compose(
            waited ->
                condition.getAsBoolean()
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                        ErrorCode.WORKER_UNREACHABLE.exception(
                            "Worker " + worker.id() + " " + otherwise + ". Try again.")));
  }
}
