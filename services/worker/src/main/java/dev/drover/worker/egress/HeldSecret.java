package dev.drover.worker.egress;

import dev.drover.model.Ids;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A secret that stays outside the sandbox, which gets the placeholder instead.
 *
 * @param hosts the only ones to which it is sent
 * @param value asked on an event loop for each request, so it must not block. It may fail with a
 *     {@link DroverException}.
 * @param personal a member chose its hosts, so they are not allowed for being named here
 */
public record HeldSecret(
    String name,
    String placeholder,
    List<HostPattern> hosts,
    Supplier<CompletableFuture<String>> value,
    boolean personal) {
  public HeldSecret(
      String name,
      String placeholder,
      List<HostPattern> hosts,
      Supplier<CompletableFuture<String>> value) {
    this(name, placeholder, hosts, value, false);
  }

  public static HeldSecret of(String name, List<HostPattern> hosts, String value) {
    return new HeldSecret(
        name, placeholderFor(name), hosts, () -> CompletableFuture.completedFuture(value));
  }

  /** The same on every worker, so that a file which holds it still works after a move. */
  public static String placeholderFor(String name) {
    return "drover-placeholder-" + Ids.digest(name);
  }

  /** Whether one of its hosts is this one, with a port that is named and is not that of https. */
  boolean namesPlainPortOf(Destination destination) {
    return destination.port() != 443
        && hosts.stream().anyMatch(host -> host.port() != null && host.matches(destination));
  }

  @Override
  public String toString() {
    return name;
  }
}
