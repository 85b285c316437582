package dev.drover.worker.egress;

import dev.drover.platform.network.Destination;
import java.net.InetAddress;
import java.util.List;

/**
 * A destination that a session may reach, and how.
 *
 * @param addresses those that were checked, to be tried in order; none if the company's proxy finds
 *     it
 */
record Target(Destination destination, List<InetAddress> addresses) {
  boolean isPrivate() {
    return !addresses.isEmpty() && addresses.stream().noneMatch(Addresses::isPublic);
  }
}
