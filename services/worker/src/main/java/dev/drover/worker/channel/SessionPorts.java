package dev.drover.worker.channel;

import dev.drover.agent.process.ProcessEngine;
import dev.drover.agent.sandbox.SharedNetwork;
import dev.drover.model.internal.ErrorCode;
import java.net.InetSocketAddress;
import java.util.Optional;

/** Opens ports in a session's own network, or for an admin in the worker's. */
public final class SessionPorts implements Ports {
  private final ProcessEngine engine;

  public SessionPorts(ProcessEngine engine) {
    this.engine = engine;
  }

  @Override
  public Port open(Site site, int port, boolean admin) {
    Optional<SharedNetwork> own = site.commands().ownNetwork();
    if (own.isPresent()) {
      return new LoopbackPort(
          port,
          (address, output) ->
              SandboxConnection.open(
                  engine, own.get(), new InetSocketAddress(address, port), output));
    }
    if (!admin) {
      throw ErrorCode.FORBIDDEN.exception(
          "This session has no network of its own, so port %d is the worker's, where Drover and other sessions listen too. Only an admin may forward it. Ask for a worker that has sandbox.egress (drover serve --confine), or one whose sandbox is a container."
              .formatted(port));
    }
    return new LoopbackPort(
        port,
        (address, output) -> HostConnection.open(new InetSocketAddress(address, port), output));
  }
}
