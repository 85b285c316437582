package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * An agent, and one of its models.
 *
 * @param model by default the session's if the agent is the session's own, and else the agent's
 *     default
 */
public record AgentChoice(String agent, @Nullable String model) {
  @Override
  public String toString() {
    return model == null ? agent : agent + " (" + model + ")";
  }
}
