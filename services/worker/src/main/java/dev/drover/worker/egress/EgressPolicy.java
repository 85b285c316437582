package dev.drover.worker.egress;

import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.net.InetAddress;
import java.util.List;

/** Decides which hosts and addresses one session may reach. Pure. */
record EgressPolicy(EgressSettings operator, SessionRules session) {
  /** Throws a {@link Refusal} for a host that nobody is asked about. */
  boolean needsApproval(Destination destination) {
    if (destination.address().filter(address -> !permits(destination, address)).isPresent()) {
      throw Refusal.Reason.PRIVATE_ADDRESS.of(destination);
    }
    if (HostPattern.anyMatches(operator.listed(), destination) || session.allows(destination)) {
      return false;
    }
    if (!operator.asks()) {
      throw Refusal.Reason.NOT_LISTED.of(destination);
    }
    return true;
  }

  /**
   * Throws a {@link Refusal} if the name leads only to addresses that are closed to the session.
   */
  Target targetOf(Destination destination, List<InetAddress> resolved) {
    List<InetAddress> permitted =
        resolved.stream().filter(address -> permits(destination, address)).toList();
    if (permitted.isEmpty() && !resolved.isEmpty()) {
      throw Refusal.Reason.PRIVATE_ADDRESS.of(destination);
    }
    Target direct = new Target(destination, permitted);
    // Many companies' networks resolve no outside name, and their proxies filter by name.
    if (operator.companyProxy() != null
        && !direct.isPrivate()
        && !HostPattern.anyMatches(operator.direct(), destination)) {
      return new Target(destination, List.of());
    }
    if (permitted.isEmpty()) {
      throw Refusal.withStatus(502, "Drover found no address for " + destination.host() + ".");
    }
    return direct;
  }

  private boolean permits(Destination destination, InetAddress address) {
    return Addresses.isPublic(address)
        || session.trusts(destination)
        || HostPattern.anyMatches(operator.listed(), Destination.of(address, destination.port()))
        || (Addresses.isInternal(address)
            && HostPattern.anyMatches(operator.internal(), destination));
  }
}
