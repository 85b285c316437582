package dev.drover.model.api;

import dev.drover.model.PromptId;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a fork. It has the original's present settings, but for those that are given.
 *
 * @param turn by default the last one that has a checkpoint
 */
public record NewFork(
    @Nullable PromptId turn,
    @Nullable String agent,
    @Nullable String model,
    @Nullable String title) {
  public static NewFork at(@Nullable PromptId turn) {
    return new NewFork(turn, null, null, null);
  }

  public NewFork withAgent(String id) {
    return new NewFork(turn, id, model, title);
  }
}
