package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.internal.SinceFold;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Makes a session a task, which stops once it has nothing more to run.
 *
 * @param capability the capability by which the agent was chosen
 * @param timeout the time limit of a turn, from its start
 * @param outputSchema the JSON Schema that the answer must fit
 * @param failOnDenied the task fails if anything that its agent asked to do was denied
 * @param batch present if a batch has started it
 * @param staysOpen once the task is done, its session stays idle and takes further prompts
 */
public record Assignment(
    @Nullable String capability,
    Duration timeout,
    @SinceFold(3) @Nullable JsonNode outputSchema,
    @SinceFold(3) @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean failOnDenied,
    @Nullable BatchRun batch,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean staysOpen) {
  /** One that stops once it is done. */
  public Assignment(
      @Nullable String capability,
      Duration timeout,
      @Nullable JsonNode outputSchema,
      boolean failOnDenied,
      @Nullable BatchRun batch) {
    this(capability, timeout, outputSchema, failOnDenied, batch, false);
  }

  /** With no schema and no batch. */
  public Assignment(@Nullable String capability, Duration timeout) {
    this(capability, timeout, null, false, null);
  }
}
