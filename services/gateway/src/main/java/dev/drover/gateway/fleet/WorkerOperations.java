package dev.drover.gateway.fleet;

import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;
import static io.vertx.core.Future.succeededFuture;

import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.model.api.DrainPreview;
import dev.drover.model.api.WorkerView;
import java.time.Instant;
import java.util.List;

/** Workers. List the cluster's workers, and drain them. */
public final class WorkerOperations {
  record OneWorker(String worker) {}

  /**
   * The workers that are live or draining.
   *
   * @param lost the latest 20 workers that fell silent in the last hour without shutting down
   */
  public record WorkerList(List<WorkerView> workers, List<LostWorker> lost) {}

  /** A worker whose heartbeats have stopped. */
  public record LostWorker(String id, Instant lastHeard) {}

  public static final Operation<NoFields, WorkerList> WORKERS =
      Operation.get("workers", "/v1/workers", NoFields.class, WorkerList.class)
          .summary("List live workers")
          .needs(Right.SIGNED_IN)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(WorkerViews.class, (views, in, call) -> succeededFuture(views.list()));

  /** The reply comes once the worker takes no more sessions. */
  static final Operation<OneWorker, Status> DRAIN_WORKER =
      Operation.post("drainWorker", "/v1/workers/{worker}/drain", OneWorker.class, Status.class)
          .summary("Give a worker no more sessions, and take each one from it as its turn ends")
          .needs(Right.CHANGE_CLUSTER)
          .status(202)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("worker")
          .handledBy(Workers.class, (workers, in, call) -> workers.drain(in.worker()));

  static final Operation<OneWorker, DrainPreview> PREVIEW_DRAIN =
      Operation.get(
              "previewDrain", "/v1/workers/{worker}/drain", OneWorker.class, DrainPreview.class)
          .summary("Preview a drain, and count the sessions that no other worker could take")
          .needs(Right.CHANGE_CLUSTER)
          .handledBy(
              Workers.class, (workers, in, call) -> succeededFuture(workers.preview(in.worker())));

  /** The reply comes once the worker takes sessions again. */
  static final Operation<OneWorker, Status> UNDRAIN_WORKER =
      Operation.delete("undrainWorker", "/v1/workers/{worker}/drain", OneWorker.class, Status.class)
          .summary("Undo a drain, so that the worker takes sessions again")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("worker")
          .handledBy(Workers.class, (workers, in, call) -> workers.undrain(in.worker()));

  private WorkerOperations() {}
}
