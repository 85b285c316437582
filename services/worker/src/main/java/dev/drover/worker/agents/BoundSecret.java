package dev.drover.worker.agents;

import dev.drover.platform.network.HostPattern;
import dev.drover.worker.egress.HeldSecret;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A secret that is bound to hosts: it is sent only to these, and a process gets the placeholder.
 *
 * @param personal a member chose its hosts
 */
public record BoundSecret(
    String name, String placeholder, List<HostPattern> hosts, String value, boolean personal) {
  public HeldSecret held() {
    return new HeldSecret(
        name, placeholder, hosts, () -> CompletableFuture.completedFuture(value), personal);
  }

  /** Leaves out the value. */
  @Override
  public String toString() {
    return name;
  }
}
