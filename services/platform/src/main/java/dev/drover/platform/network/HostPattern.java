package dev.drover.platform.network;

import com.google.common.net.InternetDomainName;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a list of hosts: {@code example.com}, {@code *.example.com} or {@code
 * 10.0.0.5:8080}.
 *
 * @param subdomains it stands for every name below the host, and not for the host itself
 * @param port with none, 80 and 443
 */
public record HostPattern(String host, boolean subdomains, @Nullable Integer port) {
  /** Completes "must be". */
  public static final String FORM =
      "a host such as example.com, *.example.com or 10.0.0.5:8080, with no scheme or path";

  public static Optional<HostPattern> parse(String text) {
    boolean subdomains = text.startsWith("*.");
    String rest = subdomains ? text.substring(2) : text;
    boolean hasPort = rest.matches(".*:[0-9]+");
    return Destination.parse(rest, 443)
        .filter(named -> !subdomains || named.address().isEmpty())
        .map(named -> new HostPattern(named.host(), subdomains, hasPort ? named.port() : null));
  }

  /** Throws a {@link DroverException} that says what an entry looks like. */
  public static HostPattern of(String text) {
    return parse(text)
        .orElseThrow(
            () ->
                ErrorCode.INVALID_REQUEST.exception(
                    "'%s' must be %s.".formatted(Text.oneLine(text, 100), FORM)));
  }

  public static HostPattern exactly(Destination destination) {
    return new HostPattern(destination.host(), false, destination.port());
  }

  public static boolean anyMatches(List<HostPattern> patterns, Destination destination) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(destination));
  }

  /**
   * Whether it is a wildcard over a public suffix, such as {@code *.com} or {@code *.github.io}.
   */
  public boolean isOpenToAnyone() {
    return subdomains
        && InternetDomainName.isValid(host)
        && InternetDomainName.from(host).isPublicSuffix();
  }

  public List<Integer> ports() {
    return port == null ? List.of(80, 443) : List.of(port);
  }

  public boolean matches(Destination destination) {
    return ports().contains(destination.port())
        && (subdomains ? destination.host().endsWith("." + host) : destination.host().equals(host));
  }

  @Override
  public String toString() {
    return (subdomains ? "*." : "")
        + new Destination(host, 0).hostInUrl()
        + (port == null ? "" : ":" + port);
  }
}
