package dev.drover.worker.egress;

import dev.drover.platform.network.Destination;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a request is going.
 *
 * @param uri its path and query
 */
record RequestLine(Destination destination, boolean tls, String uri) {
  private static final Pattern ABSOLUTE = Pattern.compile("(?i)http(s?)://([^/?#]*)(.*)");

  /** Reads the whole URL that a client gives a proxy. Throws a {@link Refusal}. */
  static RequestLine ofUrl(String url) {
    Matcher parts = ABSOLUTE.matcher(url);
    if (!parts.matches()) {
      throw Refusal.withStatus(
          400, "This is Drover's proxy. It takes CONNECT, or a whole http or https URL.");
    }
    boolean tls = !parts.group(1).isEmpty();
    String rest = parts.group(3);
    return new RequestLine(
        destinationOf(parts.group(2), tls ? 443 : 80),
        tls,
        rest.startsWith("/") ? rest : "/" + rest);
  }

  /** For a request inside a tunnel. Throws a {@link Refusal} if its URL leads elsewhere. */
  static RequestLine inTunnel(Destination tunnel, boolean tls, String uri) {
    if (uri.startsWith("/")) {
      return new RequestLine(tunnel, tls, uri);
    }
    RequestLine whole = ofUrl(uri);
    if (!whole.destination.equals(tunnel)) {
      throw Refusal.Reason.HOST_MISMATCH.of(tunnel);
    }
    return new RequestLine(tunnel, tls, whole.uri);
  }

  /** Throws a {@link Refusal} unless it is a host, with or without a port. */
  static Destination destinationOf(String authority, int defaultPort) {
    return Destination.parse(authority, defaultPort)
        .orElseThrow(
            () -> Refusal.withStatus(400, "Drover cannot read the host and port of the request."));
  }

  /** Whether a Host header or a TLS server name means this destination. */
  static boolean names(String authority, Destination destination) {
    return Destination.parse(authority, destination.port()).equals(Optional.of(destination));
  }

  String path() {
    return uri.replaceFirst("[?#].*", "");
  }
}
