package dev.drover.gateway.batches;

import dev.drover.gateway.batches.BatchRecord.Result;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChangeSize;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A real {@link BatchRunner} on copies of the log and the batches' topic that lag. Nothing that it
 * asks for happens until the simulation picks it, and any of it may fail.
 */
final class SimulatedGateway implements BatchLog, BatchTasks {
  private record Waiter(BooleanSupplier condition, Promise<Void> met) {}

  final BatchRunner runner;

  private final BatchSimulation cluster;
  private final BatchTable table = new BatchTable();
  private final Map<SessionId, Session> sessions = new LinkedHashMap<>();
  private final List<Runnable> pending = new ArrayList<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private final List<Consumer<String>> listeners = new ArrayList<>();
  private long nextRecord;
  private int nextChange;
  private int starting;

  SimulatedGateway(BatchSimulation cluster) {
    this.cluster = cluster;
    runner =
        new BatchRunner(
            this, this, id -> true, owner -> false, Prices.NONE, cluster.clock, cluster.faults);
    listen(runner::look);
  }

  /** Reads a little, does a little of what was asked, or ticks. */
  void step() {
    switch (cluster.random.nextInt(8)) {
      case 0, 1 -> readTopic();
      case 2, 3 -> readLog();
      case 4 ->
          runner.tick(sessions.values().stream().filter(session -> !session.hasStopped()).toList());
      default -> {
        if (!pending.isEmpty()) {
          pending.remove(cluster.random.nextInt(pending.size())).run();
        }
      }
    }
    List<Waiter> met =
        waiters.stream().filter(waiter -> waiter.condition().getAsBoolean()).toList();
    waiters.removeAll(met);
    met.forEach(waiter -> waiter.met().complete());
  }

  /** Some of what it has sent still arrives. */
  void kill() {
    List.copyOf(pending).stream()
        .filter(any -> cluster.random.nextBoolean())
        .forEach(Runnable::run);
  }

  /** A day passes, which no wait for Kafka outlasts. */
  void timeOut() {
    List<Waiter> late = List.copyOf(waiters);
    waiters.clear();
    late.forEach(waiter -> waiter.met().fail(ErrorCode.NOT_READY.exception("Too late.")));
  }

  boolean isStartingATask() {
    return starting > 0;
  }

  boolean isQuiet() {
    return !runner.isBusy()
        && !runner.hasWork()
        && nextChange == cluster.changes.size()
        && cluster.topic.ceilingKey(nextRecord) == null;
  }

  @Override
  public BatchTable table() {
    return table;
  }

  /** Both interfaces have it, and here it reads both. */
  @Override
  public Future<Void> catchUp() {
    if (!cluster.catchesUp) {
      return Future.succeededFuture();
    }
    return later(() -> null)
        .compose(
            asked -> {
              long end = cluster.topic.lastKey();
              int changes = cluster.changes.size();
              return until(() -> nextRecord > end && nextChange >= changes);
            });
  }

  @Override
  public Future<Void> write(String batch, List<? extends BatchRecord> records) {
    return later(() -> cluster.store(records)).compose(last -> until(() -> nextRecord > last));
  }

  @Override
  public Future<Void> erase(String batch, Collection<String> names) {
    return later(() -> cluster.erase(names)).compose(last -> until(() -> nextRecord > last));
  }

  @Override
  public void listen(Consumer<String> listener) {
    listeners.add(listener);
  }

  @Override
  public Future<Map<Run, Session>> find(String batch, Collection<Run> runs) {
    return later(
        () -> {
          Map<Run, Session> found = new LinkedHashMap<>();
          runs.forEach(run -> found.compute(run, (same, none) -> sessions.get(run.taskIn(batch))));
          return found;
        });
  }

  @Override
  public Future<?> start(Batch batch, Run run) {
    starting++;
    return readBack(() -> cluster.createTask(run)).andThen(done -> starting--);
  }

  @Override
  public Future<?> stop(SessionId task, String reason) {
    return readBack(
        () ->
            cluster.append(
                task,
                new ControlRequested(ControlRequested.Action.STOP, "controller", reason),
                null));
  }

  @Override
  public Future<Result> resultOf(Batch batch, Run run, Session stopped) {
    TaskView view =
        Json.convert(
            Json.object()
                .put("id", stopped.id().value())
                .put("agent", "bot")
                .put("approvals", "deny")
                .put("status", stopped.result().status().name().toLowerCase(Locale.ROOT))
                .set("usage", Json.tree(Prices.NONE.total(stopped.spending()))),
            TaskView.class);
    return later(
        () ->
            Result.of(
                run, stopped, view, new ChangeSize(run.item() % 5, 1, 1), cluster.clock.instant()));
  }

  @Override
  public Future<WorkspacePublished> publish(Batch batch, Run run) {
    return later(() -> cluster.publish(run));
  }

  private void readTopic() {
    for (int n = cluster.random.nextInt(6);
        n > 0 && cluster.topic.ceilingKey(nextRecord) != null;
        n--) {
      Map.Entry<Long, BatchSimulation.Stored> record = cluster.topic.ceilingEntry(nextRecord);
      nextRecord = record.getKey() + 1;
      table.apply(
          BatchTable.parse(record.getValue().key(), record.getValue().value()),
          cluster.clock.instant());
      listeners.forEach(listener -> listener.accept(BatchSimulation.ID));
    }
  }

  private void readLog() {
    for (int n = cluster.random.nextInt(10); n > 0 && nextChange < cluster.changes.size(); n--) {
      BatchSimulation.Change change = cluster.changes.get(nextChange++);
      sessions.compute(change.id(), (same, before) -> change.after());
      Optional.ofNullable(change.after()).ifPresent(runner::onChange);
    }
  }

  private Future<Void> readBack(Runnable append) {
    return later(
            () -> {
              append.run();
              return cluster.changes.size();
            })
        .compose(end -> until(() -> nextChange >= end));
  }

  private Future<Void> until(BooleanSupplier condition) {
    Waiter waiter = new Waiter(condition, Promise.promise());
    waiters.add(waiter);
    return waiter.met().future();
  }

  /** If it fails, it may have had its effect all the same. */
  private <T> Future<T> later(Supplier<T> action) {
    Promise<T> result = Promise.promise();
    pending.add(
        () -> {
          boolean fails = cluster.hasFaults && cluster.random.nextInt(25) == 0;
          Future<T> done =
              fails && cluster.random.nextBoolean()
                  ? Future.succeededFuture()
                  : Futures.attempt(() -> Future.succeededFuture(action.get()));
          result.handle(
              fails
                  ? Future.failedFuture(ErrorCode.OUTCOME_UNKNOWN.exception("No answer."))
                  : done);
        });
    return result.future();
  }
}
