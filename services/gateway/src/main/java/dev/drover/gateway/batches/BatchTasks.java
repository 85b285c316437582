package dev.drover.gateway.batches;

import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Map;

/** What the runner needs of sessions. Each action may be repeated, also by two gateways at once. */
interface BatchTasks {
  /**
   * Those of these runs that have a task, as far as this gateway has read the log. Deleted ones
   * count.
   */
  Future<Map<Run, Session>> find(String batch, Collection<Run> runs);

  /** Reads on to where the log ends now. */
  Future<Void> catchUp();

  /** Succeeds if the run has a task afterwards. */
  Future<?> start(Batch batch, Run run);

  Future<?> stop(SessionId task, String reason);

  Future<BatchRecord.Result> resultOf(Batch batch, Run run, Session stopped);

  Future<WorkspacePublished> publish(Batch batch, Run run);
}
