package dev.drover.model.api;

import dev.drover.model.SessionId;
import dev.drover.model.event.PullRequestLink;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One firing of an automation, and what came of it.
 *
 * @param at its scheduled instant, or when its delivery or its request came
 * @param about what the delivery was, such as {@code issue.labeled acme/shop#7}
 * @param link the page of its issue or pull request
 * @param by the forge's user who caused it, or the user who ran it by hand
 * @param reason why it waits, or why it did not succeed
 * @param task the id of the run's task
 * @param batch the id of the run's batch
 * @param continues the earlier run whose session this run goes on in
 * @param branch where its work was published
 */
public record AutomationRun(
    String id,
    Cause cause,
    Status status,
    Instant at,
    @Nullable String about,
    @Nullable String link,
    @Nullable String by,
    @Nullable String reason,
    @Nullable SessionId task,
    @Nullable String batch,
    @Nullable String continues,
    @Nullable String branch,
    @Nullable PullRequestLink pullRequest,
    @Nullable Instant endedAt) {
  /** What has fired it. */
  public enum Cause {
    SCHEDULE,
    DELIVERY,
    MANUAL
  }

  /**
   * A firing that does not run is {@code filtered} by its trigger, {@code skipped} for an overlap
   * or a pause, or {@code missed} in an outage.
   */
  public enum Status {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    FILTERED,
    SKIPPED,
    MISSED;

    public boolean isDone() {
      return this != QUEUED && this != RUNNING;
    }
  }
}
