package dev.drover.worker.agents;

import dev.drover.platform.settings.SessionOwner;
import org.jspecify.annotations.Nullable;

/**
 * An agent, and for whom it runs, which decides its credentials.
 *
 * @param owner absent for work that is nobody's, such as a probe
 */
public record AgentUse(String agent, @Nullable SessionOwner owner, @Nullable String project) {
  /** With the cluster's credentials. */
  public static AgentUse of(String agent) {
    return new AgentUse(agent, null, null);
  }

  public @Nullable String user() {
    return owner == null ? null : owner.user();
  }
}
