package dev.drover.platform.network;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A host and a port, in the one spelling in which they are compared.
 *
 * @param host a name in lower case with no final dot, or an address with no brackets
 */
public record Destination(String host, int port) {
  private static final int MAX_CHARS = 300;
  private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,62}");

  /** Resolvers read a name that ends so as an address, such as 0x7f.1 for 127.0.0.1. */
  private static final Pattern NUMBER = Pattern.compile("(?i)[0-9]+|0x[0-9a-f]*");

  /** Empty unless the text is {@code host} or {@code host:port}, and there is a port to use. */
  public static Optional<Destination> parse(String text, int defaultPort) {
    if (text.length() > MAX_CHARS || !text.matches("[A-Za-z0-9_.:\\[\\]-]+")) {
      return Optional.empty();
    }
    try {
      HostAndPort parts = HostAndPort.fromString(text).requireBracketsForIPv6();
      int port = parts.getPortOrDefault(defaultPort);
      return normalized(parts.getHost())
          .filter(host -> port > 0)
          .map(host -> new Destination(host, port));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  /** Where an http or https URL leads. Empty for any other. */
  public static Optional<Destination> of(URI url) {
    String authority = requireNonNullElse(url.getRawAuthority(), "").replaceFirst(".*@", "");
    return switch (requireNonNullElse(url.getScheme(), "").toLowerCase(Locale.ROOT)) {
      case "http" -> parse(authority, 80);
      case "https" -> parse(authority, 443);
      default -> Optional.empty();
    };
  }

  public static Destination of(InetAddress address, int port) {
    return new Destination(InetAddresses.toAddrString(address).replaceFirst("%.*", ""), port);
  }

  /** Empty if the host is a name. */
  public Optional<InetAddress> address() {
    return Optional.of(host).filter(InetAddresses::isInetAddress).map(InetAddresses::forString);
  }

  /** The host as a URL spells it. */
  public String hostInUrl() {
    return host.contains(":") ? "[" + host + "]" : host;
  }

  @Override
  public String toString() {
    return hostInUrl() + ":" + port;
  }

  private static Optional<String> normalized(String host) {
    if (InetAddresses.isInetAddress(host)) {
      return Optional.of(InetAddresses.toAddrString(InetAddresses.forString(host)));
    }
    String name = host.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    List<String> labels = List.of(name.split("\\.", -1));
    return labels.stream().allMatch(LABEL.asMatchPredicate())
            && !NUMBER.matcher(labels.get(labels.size() - 1)).matches()
        ? Optional.of(name.equals("localhost") ? "127.0.0.1" : name)
        : Optional.empty();
  }
}
