package dev.drover.worker.egress;

import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one session adds to the operator's list. Every host that is named here is allowed, but for
 * those of a personal secret.
 *
 * @param allowed such as its project's hosts
 * @param models the hosts whose replies are counted
 * @param gateway present if the session may delegate
 * @param trusted what the worker would itself connect to, whatever its address
 */
public record SessionRules(
    List<HostPattern> allowed,
    List<HeldSecret> secrets,
    List<HostPattern> models,
    @Nullable GatewayAccess gateway,
    List<Destination> trusted) {
  public static final SessionRules NONE =
      new SessionRules(List.of(), List.of(), List.of(), null, List.of());

  /** Every request to this gateway is made with this token, whatever the agent has sent. */
  public record GatewayAccess(Destination address, String token) {
    @Override
    public String toString() {
      return address.toString();
    }
  }

  boolean allows(Destination destination) {
    return HostPattern.anyMatches(allowed, destination)
        || trusts(destination)
        || isModel(destination)
        || secretsFor(destination).stream().anyMatch(secret -> !secret.personal());
  }

  boolean trusts(Destination destination) {
    return trusted.contains(destination) || tokenFor(destination).isPresent();
  }

  /** Whether the proxy must read the requests, and so opens their TLS. */
  boolean isInspected(Destination destination) {
    return isModel(destination)
        || !secretsFor(destination).isEmpty()
        || tokenFor(destination).isPresent();
  }

  boolean isModel(Destination destination) {
    return HostPattern.anyMatches(models, destination);
  }

  List<HeldSecret> secretsFor(Destination destination) {
    return secrets.stream()
        .filter(secret -> HostPattern.anyMatches(secret.hosts(), destination))
        .toList();
  }

  Optional<String> tokenFor(Destination destination) {
    return Optional.ofNullable(gateway)
        .filter(access -> access.address().equals(destination))
        .map(GatewayAccess::token);
  }
}
