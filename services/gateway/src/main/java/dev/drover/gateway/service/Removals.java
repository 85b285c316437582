package dev.drover.gateway.service;

import dev.drover.gateway.control.Couriers;
import dev.drover.gateway.replica.Replica;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.inbox.Errand;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Membership;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Takes sessions and workers out of the cluster. */
public final class Removals {
  private static final Duration STOPPING = Duration.ofSeconds(15);

  private final Context context;
  private final Replica replica;
  private final Commands commands;
  private final Directory directory;
  private final Couriers couriers;
  private final Blobs blobs;
  private final Patience patience;

  public Removals(
      Context context,
      Replica replica,
      Commands commands,
      Directory directory,
      Couriers couriers,
      Blobs blobs,
      Patience patience) {
    this.context = context;
    this.replica = replica;
    this.commands = commands;
    this.directory = directory;
    this.couriers = couriers;
    this.blobs = blobs;
    this.patience = patience;
  }

  /**
   * Stops the session, and erases it. What a crash leaves of it is erased by the next round of
   * retention.
   */
  public Future<Map<String, String>> delete(SessionId id, String reason, String caller) {
    return commands
        .stop(id, null, new Call(caller, null))
        .compose(requested -> patience.until(() -> !replica.active().containsKey(id), STOPPING))
        .compose(stopped -> commands.markDeleted(id, reason, caller))
        .compose(
            deleted -> {
              directory
                  .present()
                  .forEach(
                      worker -> couriers.tell(worker.incarnation(), new Errand.Discard(id, null)));
              return context
                  .executeBlocking(
                      () -> {
                        blobs.erase(id);
                        return id;
                      },
                      false)
                  .otherwiseEmpty();
            })
        .map(Map.of("status", "deleted"));
  }

  /** Answers once the worker has said that it takes no more sessions. */
  Future<Map<String, String>> drain(String id) {
    Member worker = directory.worker(id);
    BooleanSupplier draining =
        () ->
            directory
                .present()
                .noneMatch(now -> now.isLive() && now.incarnation().equals(worker.incarnation()));
    couriers.tell(worker.incarnation(), new Errand.Drain());
    return patience
        .until(draining, Membership.INTERVAL.multipliedBy(3))
        .map(
            waited -> {
              if (!draining.getAsBoolean()) {
                throw new DroverException(
                    "worker_unreachable", "Worker " + id + " has not answered. Try again.");
              }
              return Map.of("status", "draining");
            });
  }
}
