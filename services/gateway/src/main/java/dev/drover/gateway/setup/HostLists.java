package dev.drover.gateway.setup;

import dev.drover.gateway.api.Problem;
import dev.drover.model.Text;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.net.InetAddress;
import java.util.List;

/**
 * Checks the hosts of a secret or of a project, and gives them in the one spelling that is stored.
 */
final class HostLists {
  static final int MAX_OF_SECRET = 20;
  static final int MAX_OF_PROJECT = 200;

  private HostLists() {}

  static List<String> ofSecret(List<String> hosts) {
    List<HostPattern> patterns = parse("hosts", hosts, MAX_OF_SECRET);
    for (HostPattern pattern : patterns) {
      if (pattern.isOpenToAnyone()) {
        throw Problem.invalid(
            "A secret cannot have the hosts %s, as anyone can get a name there."
                .formatted(pattern));
      }
    }
    return spelled(patterns);
  }

  /** The worker checks every address. This only tells early of an entry that could never count. */
  static List<String> ofProject(List<String> hosts) {
    List<HostPattern> patterns = parse("allowHosts", hosts, MAX_OF_PROJECT);
    for (HostPattern pattern : patterns) {
      if (new Destination(pattern.host(), 0).address().filter(HostLists::isPrivate).isPresent()) {
        throw Problem.invalid(
            "A project cannot allow %s, which is a private address. Only a worker's sandbox.egress.allow can."
                .formatted(pattern));
      }
    }
    return spelled(patterns);
  }

  private static List<HostPattern> parse(String field, List<String> hosts, int most) {
    if (hosts.size() > most) {
      throw Problem.invalid(
          "'%s' takes at most %d hosts. One such as *.example.com stands for many."
              .formatted(field, most));
    }
    // An entry is not quoted if it may be a URL with a login.
    return hosts.stream()
        .map(
            host ->
                HostPattern.parse(host)
                    .orElseThrow(
                        () ->
                            Problem.invalid(
                                "Each of '%s' must be %s. %s is not."
                                    .formatted(
                                        field,
                                        HostPattern.FORM,
                                        host.matches("(?s).*[@?].*")
                                            ? "Entry " + (hosts.indexOf(host) + 1)
                                            : "'" + Text.oneLine(host, 100) + "'"))))
        .toList();
  }

  private static List<String> spelled(List<HostPattern> patterns) {
    return patterns.stream().map(HostPattern::toString).distinct().toList();
  }

  private static boolean isPrivate(InetAddress address) {
    return address.isLoopbackAddress()
        || address.isAnyLocalAddress()
        || address.isLinkLocalAddress()
        || address.isSiteLocalAddress();
  }
}
