package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Begins a sign-in.
 *
 * @param mode by default the agent's own; {@code api-key} for any agent that takes a key
 * @param worker where the CLI's sign-in runs; by default any that has the CLI
 * @param personal the sign-in is the caller's own, and only their sessions get it
 */
public record NewLogin(
    @Nullable String mode,
    @Nullable String worker,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean personal) {
  /** One for the whole cluster. */
  public NewLogin(@Nullable String mode, @Nullable String worker) {
    this(mode, worker, false);
  }
}
