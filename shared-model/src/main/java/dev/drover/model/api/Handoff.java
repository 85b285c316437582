package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * Gives a session to another agent, or to a person. Give one of {@code agent} and {@code user}.
 *
 * @param agent the agent that takes over
 * @param user the person who takes over. The reply may then have a {@code warning}, as the reply to
 *     a share may.
 * @param model the new agent's model; by default that agent's own default
 * @param mode the new agent's mode; by default that agent's own default
 * @param reasoning the new agent's level of reasoning; by default that agent's own default
 */
public record Handoff(
    @Nullable String agent,
    @Nullable String user,
    @Nullable String model,
    @Nullable String mode,
    @Nullable String reasoning) {
  public Handoff {
    if ((agent == null) == (user == null)) {
      throw new IllegalArgumentException("give one of 'agent' and 'user'");
    }
    if (user != null && (user.isBlank() || model != null || mode != null || reasoning != null)) {
      throw new IllegalArgumentException(
          "a 'user' is a name, and takes no model, mode or reasoning");
    }
  }

  public static Handoff toAgent(String agent) {
    return new Handoff(agent, null, null, null, null);
  }

  public static Handoff toUser(String user) {
    return new Handoff(null, user, null, null, null);
  }
}
