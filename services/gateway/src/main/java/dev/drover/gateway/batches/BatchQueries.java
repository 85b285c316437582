package dev.drover.gateway.batches;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.TextFile;
import dev.drover.gateway.tasks.Waiters;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.BatchPage;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.TaskView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shows, lists and waits for batches. */
public final class BatchQueries {
  static final int MAX_LISTED = 200;

  private static final int USUALLY_LISTED = 50;

  private final Context context;
  private final BatchLog log;
  private final ClusterTasks tasks;
  private final Prices prices;
  private final InstantSource clock;
  private final Waiters<String> waiters;

  BatchQueries(
      Context context, BatchLog log, ClusterTasks tasks, Prices prices, InstantSource clock) {
    this.context = context;
    this.log = log;
    this.tasks = tasks;
    this.prices = prices;
    this.clock = clock;
    waiters = new Waiters<>(context, "batches");
  }

  void onChange(String id) {
    if (waiters.waitFor(id)
        && log.table().find(id).map(batch -> batch.progress().isDone()).orElse(true)) {
      waiters.ended(id);
    }
  }

  Future<BatchView> get(BatchOperations.BatchQuery query, Call call) {
    int offset = Fields.within("offset", query.offset(), 0, NewBatch.MAX_ITEMS);
    int limit =
        Fields.within(
            "limit", requireNonNullElse(query.limit(), NewBatch.MAX_ITEMS), 0, NewBatch.MAX_ITEMS);
    return find(query.batch(), call)
        .compose(
            batch ->
                waiters.await(
                    batch.id(),
                    query.waitFor(),
                    call,
                    () -> Future.succeededFuture(batch.progress().isDone())))
        .compose(over -> reportOf(query.batch()))
        .compose(
            report ->
                context.executeBlocking(() -> report.view(query.status(), offset, limit), false));
  }

  Future<TextFile> csv(BatchOperations.CsvQuery query, Call call) {
    String id = query.batch();
    return find(id, call)
        .compose(batch -> reportOf(id))
        .compose(
            report ->
                context.executeBlocking(
                    () ->
                        new TextFile(
                            id + ".csv",
                            BatchCsv.of(
                                report.view(query.status(), 0, NewBatch.MAX_ITEMS).items())),
                    false));
  }

  Future<BatchPage> list(BatchOperations.BatchListQuery query, Call call) {
    int offset = Fields.within("offset", query.offset(), 0, Integer.MAX_VALUE);
    int limit =
        Fields.within("limit", requireNonNullElse(query.limit(), USUALLY_LISTED), 1, MAX_LISTED);
    return log.catchUp()
        .compose(
            current -> {
              List<Batch> found =
                  log.table()
                      .whole()
                      .filter(batch -> maySee(call.caller(), batch))
                      .sorted(
                          Comparator.<Batch, Instant>comparing(batch -> batch.definition().at())
                              .thenComparing(Batch::id)
                              .reversed())
                      .skip(offset)
                      .limit(limit + 1L)
                      .toList();
              return Future.all(
                      found.stream().limit(limit).map(batch -> reportOf(batch.id())).toList())
                  .compose(
                      reports ->
                          context.executeBlocking(
                              () ->
                                  new BatchPage(
                                      reports.<BatchReport>list().stream()
                                          .map(BatchReport::withoutItems)
                                          .toList(),
                                      found.size() > limit),
                              false));
            });
  }

  Future<BatchView> summaryOf(String id) {
    return reportOf(id).map(BatchReport::withoutItems);
  }

  /** As any gateway has last stored it. One that the caller may not see is not found. */
  Future<Batch> find(String id, Call call) {
    return log.catchUp()
        .map(
            current ->
                log.table()
                    .find(id)
                    .filter(batch -> maySee(call.caller(), batch))
                    .orElseThrow(() -> notFound(id)));
  }

  Future<Spending> spendingOf(Batch batch) {
    Progress progress = batch.progress();
    return tasks
        .find(batch.id(), progress.unrecorded())
        .map(found -> Spending.of(progress, found, prices, clock.instant()));
  }

  private Future<BatchReport> reportOf(String id) {
    Batch batch = log.table().find(id).orElseThrow(() -> notFound(id));
    BatchReport.Stored stored = BatchReport.Stored.of(batch);
    Map<Run, TaskView> views = new HashMap<>();
    return tasks
        .find(id, stored.progress().unrecorded())
        .compose(
            found -> {
              found.values().removeIf(task -> task.phase() == Session.Phase.DELETED);
              return Future.all(
                      found.entrySet().stream()
                          .map(
                              task ->
                                  tasks
                                      .viewOf(task.getValue())
                                      .map(view -> views.put(task.getKey(), view)))
                          .toList())
                  .map(all -> new BatchReport(stored, found, views, prices, clock.instant()));
            });
  }

  private static boolean maySee(Caller caller, Batch batch) {
    return caller.isAdmin() || batch.definition().owner().equals(caller.name());
  }

  private static DroverException notFound(String id) {
    return ErrorCode.BATCH_NOT_FOUND.exception(
        "There is no batch '" + Text.oneLine(id, 64) + "'. List them with: drover batches");
  }
}
