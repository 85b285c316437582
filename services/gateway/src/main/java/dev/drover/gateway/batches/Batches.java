package dev.drover.gateway.batches;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.batches.BatchRecord.Cancel;
import dev.drover.gateway.batches.BatchRecord.Definition;
import dev.drover.gateway.batches.BatchRecord.Round;
import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores what people ask of batches. The {@link BatchRunner} acts on it. */
public final class Batches {
  private static final int MAX_ROUNDS = 100;

  private final Context context;
  private final BatchLog log;
  private final BatchAdmission admission;
  private final BatchQueries queries;
  private final UpgradeGate upgrades;
  private final InstantSource clock;

  Batches(
      Context context,
      BatchLog log,
      BatchAdmission admission,
      BatchQueries queries,
      UpgradeGate upgrades,
      InstantSource clock) {
    this.context = context;
    this.log = log;
    this.admission = admission;
    this.queries = queries;
    this.upgrades = upgrades;
    this.clock = clock;
  }

  /** Fails if {@link #create} would. It stores nothing. */
  public Future<Void> admit(NewBatch asked, Caller caller) {
    return log.catchUp().compose(current -> admission.admit(asked, caller)).mapEmpty();
  }

  /** The id that {@link #create} gives, for a call that has an idempotency key. */
  public Future<String> idOf(NewBatch asked, Call call) {
    return context.executeBlocking(() -> idOf(call.request("createBatch", asked)), false);
  }

  /** The id holds what was asked, so no two definitions ever share a task's id. */
  private static String idOf(@Nullable Request request) {
    return "b_"
        + (request == null
            ? Ids.random()
            : Ids.digest("batch", request.id(), request.fingerprint()));
  }

  /** As far as this gateway has read. */
  public boolean isRunning(String id) {
    return log.table().find(id).filter(batch -> !batch.progress().isDone()).isPresent();
  }

  /** As any gateway has last stored it, without its items. */
  public Future<Optional<BatchView>> summaryOf(String id) {
    return log.catchUp()
        .compose(
            current ->
                log.table().find(id).isPresent()
                    ? queries.summaryOf(id).map(Optional::of)
                    : Future.succeededFuture(Optional.empty()));
  }

  public Future<BatchView> create(NewBatch asked, Call call) {
    upgrades.admitBatches();
    return log.catchUp()
        .compose(
            current ->
                context.executeBlocking(
                    () -> Optional.ofNullable(call.request("createBatch", asked)), false))
        .compose(
            request -> {
              String id = idOf(request.orElse(null));
              if (log.table().find(id).isPresent()) {
                return queries.summaryOf(id);
              }
              request.ifPresent(this::checkKeyIsNew);
              return admission
                  .admit(asked, call.caller())
                  .compose(
                      all ->
                          context.executeBlocking(
                              () -> recordsOf(all, call.caller(), request.orElse(null)), false))
                  .compose(records -> log.write(id, records))
                  .compose(stored -> queries.summaryOf(id));
            });
  }

  /** Cancelling one that is done, and holds nothing, changes nothing. */
  public Future<BatchView> cancel(String id, Call call) {
    return queries
        .find(id, call)
        .compose(
            batch -> {
              Progress progress = batch.progress();
              return progress.items().stream().allMatch(item -> item.status().isFinal())
                  ? Future.<Void>succeededFuture()
                  : log.write(
                      id,
                      List.of(
                          new Cancel(
                              progress.lastRound(),
                              new Failure(
                                  "cancelled",
                                  "The batch was cancelled by " + call.user() + "."))));
            })
        .compose(stored -> queries.summaryOf(id));
  }

  Future<BatchView> resume(String id, Call call) {
    return addRound(
        new BatchOperations.BatchRetry(id, null, null),
        call,
        progress ->
            progress.items().stream()
                .filter(item -> item.status() == BatchItem.Status.HELD)
                .toList(),
        "The batch holds no items. Only a trial does; after a cancel, retry it.");
  }

  Future<BatchView> retry(BatchOperations.BatchRetry asked, Call call) {
    return addRound(
        asked,
        call,
        progress ->
            progress.items().stream()
                .filter(
                    item ->
                        item.status() == BatchItem.Status.FAILED
                            || item.status() == BatchItem.Status.CANCELLED)
                .toList(),
        "No item of the batch has failed or was cancelled, so there is nothing to retry.");
  }

  Future<Status> remove(String id, Call call) {
    return queries
        .find(id, call)
        .compose(
            batch -> {
              if (!batch.progress().isDone()) {
                throw ErrorCode.CONFLICT.exception(
                    "The batch is not done. Cancel it first, or wait for it.");
              }
              return log.erase(id, List.of(Definition.NAME)).map(new Status("deleted"));
            });
  }

  private Future<BatchView> addRound(
      BatchOperations.BatchRetry asked,
      Call call,
      Function<Progress, List<Progress.Item>> choose,
      String ifNone) {
    String id = asked.batch();
    Budget budget = asked.budget();
    String round = call.derivedId();
    return queries
        .find(id, call)
        .compose(
            batch -> {
              if (batch.all(Round.class).anyMatch(earlier -> earlier.id().equals(round))) {
                return Future.<Void>succeededFuture();
              }
              Progress progress = batch.progress();
              List<Progress.Item> items = choose.apply(progress);
              if (items.isEmpty()) {
                throw ErrorCode.CONFLICT.exception(ifNone);
              }
              if (batch.all(Round.class).count() >= MAX_ROUNDS) {
                throw ErrorCode.CONFLICT.exception(
                    "A batch is retried at most " + MAX_ROUNDS + " times. Start a new one.");
              }
              if (asked.branch() != null) {
                checkBranch(batch, asked.branch());
              }
              Round next =
                  roundOf(round, items, budget, asked.branch(), call.user(), clock.instant());
              return queries
                  .spendingOf(batch)
                  .compose(
                      spending -> {
                        spending
                            .breachOf(budget != null ? budget : progress.budget())
                            .filter(any -> !next.runs().isEmpty())
                            .ifPresent(
                                why -> {
                                  throw new DroverException(why.code(), why.message());
                                });
                        return log.write(id, List.of(next));
                      });
            })
        .compose(stored -> queries.summaryOf(id));
  }

  /** An item whose task has succeeded is only published again. */
  static Round roundOf(
      String id,
      List<Progress.Item> items,
      @Nullable Budget budget,
      @Nullable String branch,
      String by,
      Instant now) {
    List<Run> runs = new ArrayList<>();
    List<Run> republish = new ArrayList<>();
    for (Progress.Item item : items) {
      if (item.result() != null && item.result().status() == BatchItem.Status.SUCCEEDED) {
        republish.add(item.result().run());
      } else {
        runs.add(new Run(item.index(), item.run() == null ? 1 : item.run().number() + 1));
      }
    }
    return new Round(id, runs, republish, budget, branch, by, now);
  }

  private static void checkBranch(Batch batch, String branch) {
    BatchPublication publish = batch.progress().publish();
    if (publish == null) {
      throw Problem.invalid("The batch publishes nothing, so it takes no 'branch'.");
    }
    BatchForm.checkBranches(batch.combinations(), Records.with(publish, "branch", branch));
  }

  private void checkKeyIsNew(Request request) {
    if (log.table()
        .whole()
        .flatMap(batch -> Stream.ofNullable(batch.definition().request()))
        .anyMatch(earlier -> earlier.id().equals(request.id()))) {
      throw RequestWriter.keyReused();
    }
  }

  private List<BatchRecord> recordsOf(Combinations all, Caller owner, @Nullable Request request) {
    List<BatchRecord> records = new ArrayList<>(all.pages());
    records.add(
        new Definition(
            all.withoutLists(),
            records.size(),
            owner.name(),
            owner.role(),
            clock.instant(),
            request));
    return records;
  }
}
