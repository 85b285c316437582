package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.batches.BatchRecord.Obstacle;
import dev.drover.gateway.batches.BatchRecord.Published;
import dev.drover.gateway.batches.BatchRecord.Skip;
import dev.drover.gateway.batches.BatchRecord.Unpublished;
import dev.drover.gateway.batches.BatchSteps.Collect;
import dev.drover.gateway.batches.BatchSteps.CutShort;
import dev.drover.gateway.batches.BatchSteps.GiveUp;
import dev.drover.gateway.batches.BatchSteps.Publish;
import dev.drover.gateway.batches.BatchSteps.RunStep;
import dev.drover.gateway.batches.BatchSteps.Start;
import dev.drover.gateway.batches.BatchSteps.Step;
import dev.drover.gateway.batches.BatchSteps.Stop;
import dev.drover.gateway.batches.BatchSteps.Write;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchItem.Status;
import dev.drover.model.event.BatchRun;
import dev.drover.model.event.Failure;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Carries out {@link BatchSteps} for the batches that this gateway controls, whenever one of them
 * or one of their tasks changes, and on a timer besides. Two runners at once are harmless.
 */
final class BatchRunner {
  /** After an obstacle, before the batch tries to start or publish again. */
  static final Duration PAUSE = Duration.ofSeconds(3);

  private static final int ERROR_CHARS = 1000;

  /** What this gateway is doing for one batch. */
  private static final class BatchActivity {
    final Map<Object, Step> inFlight = new HashMap<>();

    /** Skipped runs that turned out to have a task. */
    final Set<Run> strays = new HashSet<>();

    Instant pausedUntil = Instant.MIN;
    boolean looking;
    boolean lookAgain;

    boolean isBusy() {
      return looking || !inFlight.isEmpty();
    }
  }

  private final BatchLog log;
  private final BatchTasks tasks;
  private final Predicate<SessionId> isOwned;
  private final Predicate<Caller> isRemoved;
  private final Prices prices;
  private final InstantSource clock;
  private final Faults faults;
  private final Map<String, BatchActivity> work = new HashMap<>();

  BatchRunner(
      BatchLog log,
      BatchTasks tasks,
      Predicate<SessionId> isOwned,
      Predicate<Caller> isRemoved,
      Prices prices,
      InstantSource clock,
      Faults faults) {
    this.log = log;
    this.tasks = tasks;
    this.isOwned = isOwned;
    this.isRemoved = isRemoved;
    this.prices = prices;
    this.clock = clock;
    this.faults = faults;
  }

  /** Of a task that goes on, only its spending can make a step due before the next tick. */
  void onChange(Session session) {
    batchOf(session)
        .filter(batch -> session.hasStopped() || batch.progress().budget() != null)
        .ifPresent(
            batch -> {
              noteIfStray(batch, session);
              look(batch.id());
            });
  }

  /** {@code active} has every task that has not stopped. */
  void tick(Collection<Session> active) {
    work.entrySet()
        .removeIf(
            each ->
                !each.getValue().isBusy() && ours(each.getKey()).filter(this::hasWork).isEmpty());
    active.forEach(session -> batchOf(session).ifPresent(batch -> noteIfStray(batch, session)));
    log.table().whole().map(Batch::id).toList().forEach(this::look);
  }

  boolean isBusy() {
    return work.values().stream().anyMatch(BatchActivity::isBusy);
  }

  boolean hasWork() {
    return log.table()
        .whole()
        .anyMatch(batch -> isOwned.test(batch.controlledAs()) && hasWork(batch));
  }

  /**
   * Completes once the batch has the result of this stopped task, so that the task can be deleted.
   */
  Future<?> collect(Session task) {
    BatchRun named = task.settings().batch();
    return named == null ? Future.succeededFuture() : collect(named.id(), Run.of(named), task);
  }

  /** Decides what is due in the batch, and starts on it. */
  void look(String id) {
    ours(id)
        .filter(this::hasWork)
        .ifPresent(
            batch -> {
              BatchActivity own = workOn(batch);
              own.lookAgain = own.looking;
              if (own.looking) {
                return;
              }
              own.looking = true;
              Futures.attempt(() -> decide(batch, own))
                  .onFailure(failure -> faults.retrying(BatchRunner.class, null, failure))
                  .onComplete(
                      done -> {
                        own.looking = false;
                        if (own.lookAgain) {
                          look(id);
                        }
                      });
            });
  }

  private Future<?> decide(Batch batch, BatchActivity own) {
    Progress progress = batch.progress();
    Caller owner = batch.definition().caller();
    own.strays.removeIf(run -> !progress.isSkipped(run));
    List<Run> runs = Stream.concat(progress.unrecorded().stream(), own.strays.stream()).toList();
    // A run is given up only if no gateway has made its task, and none is about to here.
    boolean mayGiveUp = own.inFlight.values().stream().noneMatch(Start.class::isInstance);
    boolean isCancelled = progress.open().stream().anyMatch(item -> item.cancel() != null);
    return (isCancelled ? tasks.catchUp() : Future.<Void>succeededFuture())
        .compose(current -> tasks.find(batch.id(), runs))
        .map(
            found -> {
              own.strays.removeIf(
                  run ->
                      !found.containsKey(run) || found.get(run).phase() == Session.Phase.DELETED);
              new BatchSteps(progress, found)
                  .due(isRemoved.test(owner), prices, clock.instant()).stream()
                      .filter(step -> mayGiveUp || !(step instanceof GiveUp))
                      .forEach(step -> begin(batch, own, step));
              return null;
            });
  }

  private void begin(Batch batch, BatchActivity own, Step step) {
    Object subject = step instanceof RunStep ofRun ? ofRun.run() : step.getClass();
    boolean waits =
        clock.instant().isBefore(own.pausedUntil)
            && (step instanceof Start || step instanceof Publish);
    if (waits || own.inFlight.putIfAbsent(subject, step) != null) {
      return;
    }
    Futures.attempt(() -> carryOut(batch, own, step))
        .onComplete(
            done -> {
              own.inFlight.remove(subject);
              // After a failure only the timer or a change tries again, so that nothing can spin.
              if (done.succeeded()) {
                look(batch.id());
              } else {
                faults.retrying(BatchRunner.class, null, done.cause());
              }
            });
  }

  private Future<?> carryOut(Batch batch, BatchActivity own, Step step) {
    if (step instanceof CutShort cut) {
      return write(batch, cut.cancel());
    } else if (step instanceof GiveUp giveUp) {
      return write(batch, giveUp.skip());
    } else if (step instanceof Write write) {
      return write(batch, write.record());
    } else if (step instanceof Stop stop) {
      return tasks.stop(stop.run().taskIn(batch.id()), stop.reason());
    } else if (step instanceof Collect collect) {
      return collect(batch.id(), collect.run(), collect.task());
    } else if (step instanceof Publish publish) {
      return publish(batch, own, publish);
    }
    return start(batch, own, ((Start) step).run());
  }

  private Future<?> start(Batch batch, BatchActivity own, Run run) {
    return ifStillDue(
        batch,
        run,
        Status.QUEUED,
        () ->
            attempt(
                batch,
                own,
                () -> tasks.start(batch, run),
                // Another gateway may have made the task, before whatever refuses it now.
                why ->
                    tasks
                        .catchUp()
                        .compose(current -> tasks.find(batch.id(), List.of(run)))
                        .compose(
                            found ->
                                found.isEmpty()
                                    ? write(batch, new Skip(List.of(run), Status.FAILED, why))
                                    : Future.succeededFuture())));
  }

  private Future<?> publish(Batch batch, BatchActivity own, Publish step) {
    Run run = step.run();
    return ifStillDue(
        batch,
        run,
        Status.PUBLISHING,
        () ->
            attempt(
                batch,
                own,
                () ->
                    tasks
                        .publish(batch, run)
                        .compose(branch -> write(batch, new Published(run, branch))),
                why ->
                    write(
                        batch,
                        new Unpublished(
                            run,
                            step.round(),
                            Status.FAILED,
                            new Failure(
                                BatchItem.PUBLISH_FAILED,
                                "The task succeeded, but could not be published. "
                                    + why.message())))));
  }

  /**
   * Asks the end of the topic. The log forgets a deleted task, so a gateway that was paused would
   * otherwise run an item again.
   */
  private Future<?> ifStillDue(Batch batch, Run run, Status status, Supplier<Future<Void>> action) {
    return log.catchUp()
        .compose(
            current -> {
              boolean isDue =
                  log.table()
                      .find(batch.id())
                      .map(latest -> latest.progress().items().get(run.item()))
                      .filter(item -> run.equals(item.run()) && item.status() == status)
                      .filter(
                          item ->
                              item.cancel() == null
                                  || (status == Status.PUBLISHING && item.cancel().isForBudget()))
                      .isPresent();
              return isDue ? action.get() : Future.succeededFuture();
            });
  }

  /** A failure that will pass holds up the batch, and any other goes to {@code onRefusal}. */
  private Future<Void> attempt(
      Batch batch,
      BatchActivity own,
      Supplier<Future<?>> action,
      Function<Failure, Future<Void>> onRefusal) {
    return Futures.attempt(() -> action.get().mapEmpty())
        .transform(
            done -> {
              if (done.succeeded()) {
                return clearObstacle(batch, own);
              }
              Problem problem = Problem.of(done.cause());
              String why = Text.abbreviate(problem.detail(), ERROR_CHARS);
              if (!Problem.willPass(done.cause())) {
                return onRefusal
                    .apply(new Failure(problem.code(), why))
                    .compose(written -> clearObstacle(batch, own));
              }
              own.pausedUntil = clock.instant().plus(PAUSE);
              if (done.cause() instanceof ForgeException away) {
                away.retryAt()
                    .filter(own.pausedUntil::isBefore)
                    .ifPresent(time -> own.pausedUntil = time);
              }
              return batch.obstacle().equals(Optional.of(why))
                  ? Future.succeededFuture()
                  : write(batch, new Obstacle(why));
            });
  }

  private Future<Void> clearObstacle(Batch batch, BatchActivity own) {
    return batch.obstacle().isPresent() && clock.instant().isAfter(own.pausedUntil)
        ? log.erase(batch.id(), List.of(Obstacle.NAME))
        : Future.succeededFuture();
  }

  /**
   * It looks before and after, as a result from a task that is being deleted may be poorer than the
   * one stored.
   */
  private Future<Void> collect(String id, Run run, Session task) {
    Supplier<Future<Optional<Batch>>> lacking =
        () ->
            log.catchUp()
                .map(
                    current ->
                        log.table().find(id).filter(batch -> !batch.progress().hasResult(run)));
    return lacking
        .get()
        .compose(
            before ->
                before.isEmpty()
                    ? Future.succeededFuture()
                    : tasks
                        .resultOf(before.get(), run, task)
                        .compose(
                            result ->
                                lacking
                                    .get()
                                    .compose(
                                        after ->
                                            after.isEmpty()
                                                ? Future.succeededFuture()
                                                : write(after.get(), result))));
  }

  private Future<Void> write(Batch batch, BatchRecord record) {
    return log.write(batch.id(), List.of(record));
  }

  private void noteIfStray(Batch batch, Session task) {
    Run run = Run.of(requireNonNull(task.settings().batch()));
    if (batch.progress().isSkipped(run) && task.phase() != Session.Phase.DELETED) {
      workOn(batch).strays.add(run);
    }
  }

  private Optional<Batch> batchOf(Session session) {
    return Optional.ofNullable(session.settings().batch()).flatMap(run -> ours(run.id()));
  }

  private Optional<Batch> ours(String id) {
    return log.table().find(id).filter(batch -> isOwned.test(batch.controlledAs()));
  }

  private boolean hasWork(Batch batch) {
    BatchActivity own = work.get(batch.id());
    return !batch.progress().isDone() || (own != null && !own.strays.isEmpty());
  }

  private BatchActivity workOn(Batch batch) {
    return work.computeIfAbsent(batch.id(), id -> new BatchActivity());
  }
}
