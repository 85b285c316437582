package dev.drover.gateway.tasks;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.FOR_AGENTS;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.WAITS;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Unlisted;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.TaskView;
import dev.drover.model.internal.Schema;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tasks. A task is a session that runs one prompt with nobody watching. */
public final class TaskOperations {
  /**
   * The work of a task, and the settings of its session.
   *
   * @param capability chooses any ready agent that has this capability. Give this or {@code agent}.
   * @param payload a JSON object. The prompt is its {@code prompt}, or else its {@code text}, or
   *     else the whole object.
   * @param timeout the time limit, from the start of the turn; by default 1h
   * @param outputSchema the JSON Schema that the answer must fit
   * @param failOnDenied fails the task if anything that its agent asked to do was denied
   * @param attachPayload gives the agent the payload's other fields, as a file
   */
  public record DispatchRequest(
      @Nullable String capability,
      JsonNode payload,
      @Nullable Duration timeout,
      @Nullable JsonNode outputSchema,
      boolean failOnDenied,
      boolean attachPayload,
      @JsonProperty("wait") @Nullable Wait waitFor,
      @Schema(optional = "agent") @JsonUnwrapped @Unlisted({"prompt", "last"}) NewSession session) {
    NewTask task() {
      return new NewTask(
          capability, payload, timeout, session, outputSchema, failOnDenied, attachPayload);
    }
  }

  /** Names a task, and how long to wait for its end. */
  public record TaskRequest(SessionId task, @JsonProperty("wait") @Nullable Wait waitFor)
      implements AboutSession {
    @Override
    public SessionId session() {
      return task;
    }
  }

  public static final Operation<DispatchRequest, TaskView> DISPATCH =
      Operation.post("dispatch", "/v1/tasks", DispatchRequest.class, TaskView.class)
          .summary("Run one turn that nobody watches")
          .needs(Right.WORK)
          .status(201)
          .traits(IDEMPOTENT, ADDS_WORK, WAITS, FOR_AGENTS)
          .adjusting(TaskOperations::absentAgentToEmpty)
          .handledBy(Tasks.class, Tasks::dispatch);

  public static final Operation<TaskRequest, TaskView> TASK =
      Operation.get("task", "/v1/tasks/{task}", TaskRequest.class, TaskView.class)
          .summary("Get a task's state or result")
          .needs(Right.READ_SESSION)
          .traits(WAITS, FOR_AGENTS)
          .rpc("GetTask")
          .handledBy(Tasks.class, Tasks::get);

  public static final Operation<TaskRequest, TaskView> CANCEL_TASK =
      Operation.post("cancelTask", "/v1/tasks/{task}/cancel", TaskRequest.class, TaskView.class)
          .summary("End a task and its processes")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(WAITS, FOR_AGENTS)
          .handledBy(Tasks.class, Tasks::cancel);

  private TaskOperations() {}

  /** A {@link NewSession} needs an agent. The empty one is for a capability to choose. */
  private static void absentAgentToEmpty(ObjectNode json) {
    if (!json.hasNonNull("agent")) {
      json.put("agent", "");
    }
  }
}
