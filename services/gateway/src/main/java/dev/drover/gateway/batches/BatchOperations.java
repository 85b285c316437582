package dev.drover.gateway.batches;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.WAITS;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.api.TextFile;
import dev.drover.gateway.tasks.Wait;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchPage;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.event.Budget;
import dev.drover.model.internal.Schema;
import org.jspecify.annotations.Nullable;

/** Batches. A batch runs many tasks. Only its owner and admins can see it. */
public final class BatchOperations {
  record OneBatch(String batch) {}

  /**
   * Asks for a batch's report.
   *
   * @param status only the items with this status
   * @param offset how many of those items to skip
   * @param limit the most items to give; by default all. 0 gives none.
   */
  record BatchQuery(
      String batch,
      @JsonProperty("wait") @Nullable Wait waitFor,
      BatchItem.@Nullable Status status,
      @Schema(min = 0) int offset,
      @Schema(min = 0, max = NewBatch.MAX_ITEMS) @Nullable Integer limit) {}

  /**
   * Asks for a batch's report as CSV.
   *
   * @param status only the items with this status
   */
  record CsvQuery(String batch, BatchItem.@Nullable Status status) {}

  /**
   * Asks for a page of batches.
   *
   * @param offset how many of the newest to leave out
   */
  record BatchListQuery(
      @Schema(min = 0) int offset,
      @Schema(min = 1, max = BatchQueries.MAX_LISTED, byDefault = "50") @Nullable Integer limit) {}

  /**
   * Asks for another run of the items that have failed or were cancelled.
   *
   * @param budget replaces the batch's budget. What has been spent so far counts against it.
   * @param branch replaces the branch in {@code publish}, for everything that is not published yet
   */
  record BatchRetry(String batch, @Nullable Budget budget, @Nullable String branch) {}

  /** The reply leaves out the items. */
  static final Operation<NewBatch, BatchView> CREATE_BATCH =
      Operation.post("createBatch", "/v1/batches", NewBatch.class, BatchView.class)
          .summary("Run a task for every combination of repositories, items and agents")
          .needs(Right.WORK)
          .status(201)
          .traits(IDEMPOTENT, ADDS_WORK)
          .adjusting(BatchForm::adjust)
          .handledBy(Batches.class, Batches::create);

  static final Operation<BatchListQuery, BatchPage> BATCHES =
      Operation.get("batches", "/v1/batches", BatchListQuery.class, BatchPage.class)
          .summary("List your batches. An admin gets everyone's")
          .needs(Right.SIGNED_IN)
          .handledBy(BatchQueries.class, BatchQueries::list);

  static final Operation<BatchQuery, BatchView> BATCH =
      Operation.get("batch", "/v1/batches/{batch}", BatchQuery.class, BatchView.class)
          .summary("Get a batch's progress and report")
          .needs(Right.SIGNED_IN)
          .traits(WAITS)
          .rpc("GetBatch")
          .handledBy(BatchQueries.class, BatchQueries::get);

  static final Operation<CsvQuery, TextFile> BATCH_CSV =
      Operation.get("batchCsv", "/v1/batches/{batch}/csv", CsvQuery.class, TextFile.class)
          .summary("Get a batch's report for a spreadsheet")
          .needs(Right.SIGNED_IN)
          .produces("text/csv")
          .rpc("GetBatchCsv")
          .handledBy(BatchQueries.class, BatchQueries::csv);

  static final Operation<OneBatch, BatchView> CANCEL_BATCH =
      Operation.post("cancelBatch", "/v1/batches/{batch}/cancel", OneBatch.class, BatchView.class)
          .summary("Stop a batch's tasks, and start no more")
          .needs(Right.WORK)
          .status(202)
          .handledBy(Batches.class, (batches, in, call) -> batches.cancel(in.batch(), call));

  static final Operation<OneBatch, BatchView> RESUME_BATCH =
      Operation.post("resumeBatch", "/v1/batches/{batch}/resume", OneBatch.class, BatchView.class)
          .summary("Run the items that a batch's trial has held")
          .needs(Right.WORK)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK)
          .handledBy(Batches.class, (batches, in, call) -> batches.resume(in.batch(), call));

  static final Operation<BatchRetry, BatchView> RETRY_BATCH =
      Operation.post("retryBatch", "/v1/batches/{batch}/retry", BatchRetry.class, BatchView.class)
          .summary("Run a batch's failed and cancelled items again")
          .needs(Right.WORK)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK)
          .handledBy(Batches.class, Batches::retry);

  /** A batch that is not done gets 409. */
  static final Operation<OneBatch, Status> REMOVE_BATCH =
      Operation.delete("removeBatch", "/v1/batches/{batch}", OneBatch.class, Status.class)
          .summary("Forget a batch that is done. Its tasks stay")
          .needs(Right.WORK)
          .auditing("batch")
          .handledBy(Batches.class, (batches, in, call) -> batches.remove(in.batch(), call));

  private BatchOperations() {}
}
