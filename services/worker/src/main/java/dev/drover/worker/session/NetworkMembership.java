package dev.drover.worker.session;

import static dev.drover.worker.session.OrderedSteps.onLoop;

import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Launch;
import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.worker.provision.ProvisionedAgent;
import dev.drover.worker.workspace.git.Confinement;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Puts the agent's process into its sandbox's {@link SharedNetwork}, if there is one. Used on the
 * session's loop, but for {@link #join}.
 */
final class NetworkMembership {
  private final SessionWorkspace workspace;
  private final Loop loop;

  /** From the agent's latest provision, as its route to the proxy may have gained ports. */
  private @Nullable Confinement confinement;

  /** The name of the network that the agent's process has joined. */
  private volatile Optional<String> joined = Optional.empty();

  NetworkMembership(SessionWorkspace workspace, Loop loop) {
    this.workspace = workspace;
    this.loop = loop;
  }

  void follow(ProvisionedAgent latest) {
    confinement = latest.confinement();
  }

  /** Makes the network if need be. Completes on the loop. */
  CompletableFuture<Void> prepare() {
    Confinement now = confinement;
    return now == null || !SharedNetwork.isPossibleIn(now.sandbox())
        ? CompletableFuture.completedFuture(null)
        : onLoop(
            loop,
            CompletableFuture.runAsync(
                () -> now.prepare(workspace.network(), workspace.guard().restraint()),
                workspace.threads()));
  }

  /** The launch of the agent's process, in the network. */
  Launch join(Launch launch) {
    Launch inside = workspace.network().join(launch);
    joined = inside.network();
    return inside;
  }

  /**
   * Whether the holder of the network that the agent has joined was killed. A process that is still
   * in there reaches neither the proxy nor new commands.
   */
  boolean isLost() {
    return joined.isPresent() && !joined.equals(workspace.network().name());
  }
}
