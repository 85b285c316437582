package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.Publication;
import org.jspecify.annotations.Nullable;

/**
 * What one run does, with every template filled in.
 *
 * @param task as {@code POST /v1/tasks} takes it; absent for a batch
 * @param comment the prompt for a session that exists, in place of a task
 * @param staysOpen the task may get further prompts
 */
record Plan(
    @Nullable ObjectNode task,
    @Nullable NewBatch batch,
    @Nullable String comment,
    @Nullable Publication publish,
    boolean reply,
    boolean staysOpen) {
  Plan withoutPublishing() {
    return new Plan(task, batch, comment, null, reply, staysOpen);
  }

  NewTask newTask() {
    return NewTask.from(requireNonNull(task));
  }
}
