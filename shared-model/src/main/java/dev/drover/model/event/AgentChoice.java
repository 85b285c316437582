package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * An agent, and one of its models.
 *
 * @param agent the agent's id
 * @param model by default the session's model if the agent is the session's own, and otherwise the
 *     agent's default
 */
public record AgentChoice(String agent, @Nullable String model) {
  @Override
  public String toString() {
    return model == null ? agent : agent + " (" + model + ")";
  }
}
