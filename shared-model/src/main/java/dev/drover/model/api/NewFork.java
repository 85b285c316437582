package dev.drover.model.api;

import dev.drover.model.PromptId;
import org.jspecify.annotations.Nullable;

/**
 * The fork has the original's current settings, apart from those that are given here.
 *
 * @param turn the turn to fork from; by default the last turn that has a checkpoint
 * @param agent another agent to go on with
 * @param model another model to go on with
 * @param title the fork's name in lists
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
