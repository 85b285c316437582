package dev.drover.model.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.usage.Totals;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A task's state and result. The fields that describe its end are absent until its processes are
 * gone.
 *
 * @param id the task's id, which is also its session's id
 * @param status a session's state while the task lasts, and then a turn's status
 * @param done the task's processes are gone, and the fields that describe its end are final
 * @param reason why it is pending
 * @param agent the agent that works on the task or finished it, which may be a fallback
 * @param output its final answer
 * @param error why the task did not succeed
 * @param exitCode the exit code of the agent's last process, if the task did not succeed
 * @param stderr the end of the agent's stderr, if the task did not succeed
 * @param diff a patch of its changes, if it made any
 * @param diffError why the patch cannot be had now
 * @param resumeAt when the task's wait for a provider's limit ends
 * @param check the verdict of the latest check
 * @param result its answer as JSON, if that fits its {@code outputSchema}
 * @param attempts how many turns were checked; 1 if it has run and has nothing to check
 * @param denied how many of its agent's requests were denied
 */
public record TaskView(
    SessionId id,
    String status,
    boolean done,
    @Nullable String reason,
    String agent,
    String approvals,
    @Nullable String output,
    @Nullable Failure error,
    @Nullable Integer exitCode,
    @Nullable String stderr,
    Totals usage,
    @Nullable Blob diff,
    @Nullable String diffError,
    @Nullable Instant resumeAt,
    @Nullable Check check,
    @Nullable JsonNode result,
    int attempts,
    int denied) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public TaskView(
      SessionId id,
      String status,
      boolean done,
      @Nullable String reason,
      String agent,
      String approvals,
      @Nullable String output,
      @Nullable Failure error,
      @Nullable Integer exitCode,
      @Nullable String stderr,
      Totals usage,
      @Nullable Blob diff,
      @Nullable String diffError) {
    this(
        id, status, done, reason, agent, approvals, output, error, exitCode, stderr, usage, diff,
        diffError, null, null, null, 0, 0);
  }

  public boolean succeeded() {
    return status.equals("succeeded");
  }
}
