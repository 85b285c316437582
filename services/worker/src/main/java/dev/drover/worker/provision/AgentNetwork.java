package dev.drover.worker.provision;

import dev.drover.model.api.AgentReach;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.egress.SessionProxy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this worker's agents can reach from their sandboxes. Thread-safe. */
public final class AgentNetwork {
  private static final Logger LOG = LoggerFactory.getLogger(AgentNetwork.class);

  private final Agents agents;
  private final ModelReach modelReach;
  private final @Nullable SandboxEgress egress;

  AgentNetwork(Agents agents, ModelReach modelReach, @Nullable SandboxEgress egress) {
    this.agents = agents;
    this.modelReach = modelReach;
    this.egress = egress;
  }

  /** What each agent gets through the egress proxy. None on a worker that has no proxy. */
  public List<AgentReach> reachOfAgents() {
    return agents.descriptors().stream().flatMap(agent -> reachOf(agent.id()).stream()).toList();
  }

  /** It never fails, as heartbeats depend on it. The agent's offer logs the same fault. */
  private Optional<AgentReach> reachOf(String agent) {
    try {
      return egress == null ? Optional.empty() : agents.configuredAgent(agent).map(egress::reachOf);
    } catch (RuntimeException e) {
      LOG.debug("The reach of agent '{}' is not known", agent, e);
      return Optional.empty();
    }
  }

  /** Why the agent could not reach its model from this worker's sandbox. It never blocks. */
  public Optional<String> problemOf(ConfiguredAgent configured) {
    return modelReach.problemOf(configured);
  }

  /** Whether the egress proxy counts the agent's tokens. */
  public boolean meters(ConfiguredAgent configured) {
    return egress != null && egress.meters(configured);
  }

  /** Whether this worker has an egress proxy. */
  public boolean hasProxy() {
    return egress != null;
  }

  /** For a probe, if this worker has an egress proxy. The caller closes it. */
  public Optional<SessionProxy> openProxy() {
    return Optional.ofNullable(egress).map(SandboxEgress::open);
  }
}
