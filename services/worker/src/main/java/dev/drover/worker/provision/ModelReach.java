package dev.drover.worker.provision;

import dev.drover.platform.config.SetupSettings;
import dev.drover.platform.network.Destination;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.egress.ClosedAddresses;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Says why an agent could not reach its model from the worker's sandbox. It never blocks.
 * Thread-safe.
 */
final class ModelReach {
  private final SetupSettings.Sandbox sandbox;
  private final Map<String, String> workers;
  private final @Nullable ClosedAddresses closed;

  /** {@code workers} are the worker's own variables. Names are resolved on {@code threads}. */
  ModelReach(SetupSettings.Sandbox sandbox, Map<String, String> workers, Executor threads) {
    this.sandbox = sandbox;
    this.workers = workers;
    this.closed = sandbox.egress() == null ? null : new ClosedAddresses(sandbox.egress(), threads);
  }

  /** An agent for several providers has a problem only if it can reach none of them. */
  Optional<String> problemOf(ConfiguredAgent agent) {
    if (sandbox.kind().equals("host") || (sandbox.network() && closed == null)) {
      return Optional.empty();
    }
    AgentKeys keys = new AgentKeys(agent, List.of(), workers);
    if (!sandbox.network()) {
      boolean callsModel =
          !keys.routes().isEmpty() || !agent.descriptor().modelAccess().providers().isEmpty();
      return Optional.of(
              "Its %s sandbox has no network, so it cannot reach its model. In place of 'network: false', set sandbox.egress, which lets only listed hosts through."
                  .formatted(sandbox.kind()))
          .filter(problem -> callsModel && keys.hasProcess());
    }
    List<String> problems =
        keys.routes().stream()
            .flatMap(
                route ->
                    keys
                        .problemWith(route)
                        .or(() -> addressProblem(route).filter(why -> keys.hasProcess()))
                        .stream())
            .toList();
    return problems.size() < keys.routes().size()
        ? Optional.empty()
        : problems.stream().findFirst();
  }

  /** A provider's own names are public, so they are not looked up. */
  private Optional<String> addressProblem(ModelRoute route) {
    Destination model = ModelRoute.destinationOf(route.hosts().get(0));
    boolean isName = model.address().isEmpty();
    if (closed == null || (isName && route.baseUrl() == null) || !closed.contains(model)) {
      return Optional.empty();
    }
    return Optional.of(
        "Its model is at %s, a private address that the egress proxy refuses. Add %s."
            .formatted(
                model,
                isName
                    ? "that name to sandbox.egress.internal, or its address and port to sandbox.egress.allow"
                    : "\"" + model + "\" to sandbox.egress.allow"));
  }
}
