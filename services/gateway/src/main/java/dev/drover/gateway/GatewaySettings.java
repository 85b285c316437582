package dev.drover.gateway;

import dev.drover.gateway.imports.MemoryPaths;
import dev.drover.model.usage.Prices;
import dev.drover.platform.config.AccessSettings;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.config.Limits;
import dev.drover.platform.config.RemoteAgentSettings;
import dev.drover.platform.config.Retention;
import dev.drover.platform.config.SetupSettings;
import dev.drover.platform.config.TracingSettings;
import dev.drover.platform.secrets.Keyring;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an operator chooses for a gateway.
 *
 * @param port 0 picks a free one
 * @param heartbeat how often a streaming client is checked on
 * @param idleTimeout how long an agent with nothing to do keeps its process and its slot
 * @param pollInterval between two polls of a followed pull request, while something happens
 * @param importable comes from the agents' modules, and not from the operator
 */
public record GatewaySettings(
    String id,
    String version,
    String host,
    int port,
    String token,
    Duration heartbeat,
    IdleTimeouts idleTimeout,
    Retention retention,
    Limits limits,
    RemoteAgentSettings remoteAgent,
    SetupSettings setup,
    Keyring keys,
    Prices prices,
    @Nullable URI publicUrl,
    AccessSettings access,
    @Nullable TracingSettings tracing,
    Duration pollInterval,
    MemoryPaths importable) {

  /** Where agents reach a gateway that has bound this port. */
  URI urlOn(int boundPort) {
    if (publicUrl != null) {
      return publicUrl;
    }
    String name = Set.of("0.0.0.0", "::").contains(host) ? "127.0.0.1" : host;
    return URI.create(
        (access.tls() == null ? "http://" : "https://")
            + (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name)
            + ":"
            + boundPort);
  }

  /** Leaves out the token. */
  @Override
  public String toString() {
    return id;
  }
}
