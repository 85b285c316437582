package dev.drover.worker.workspace.git;

import static java.util.Objects.requireNonNull;

import dev.drover.platform.network.Destination;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The machine that git connects to for a URL.
 *
 * @param hasUsualPort the URL names none, or its scheme's own
 */
record GitHost(Destination destination, boolean isHttp, boolean hasUsualPort) {
  private static final Map<String, Integer> PORTS =
      Map.of("http", 80, "https", 443, "ssh", 22, "git", 9418);

  /** Git decodes the URL before it looks for the host, and takes "@[" anywhere for its start. */
  private static final Pattern SSH_OR_GIT =
      Pattern.compile("(?!.*(?:@|%40)(?:\\[|%5[bB]))(ssh|git)://(?:[\\w.-]+@)?([^/@]+)/.*");

  private static final Pattern HTTP = Pattern.compile("(https?)://(?:[^/?#@]*@)?([^/?#@]+)(/.*)?");
  private static final Pattern SCP =
      Pattern.compile("(?!.*@\\[)(?:[\\w.-]+@)?([\\w.-]+):(?!:|//).*");

  /** Empty for a path, and for a URL that git might read in another way. */
  static Optional<GitHost> of(String url) {
    return Stream.of(HTTP.matcher(url), SSH_OR_GIT.matcher(url))
        .filter(Matcher::matches)
        .findFirst()
        .flatMap(parts -> of(parts.group(1), parts.group(2)))
        .or(
            () ->
                Optional.of(SCP.matcher(url))
                    .filter(Matcher::matches)
                    .flatMap(parts -> of("ssh", parts.group(1))));
  }

  /** Another port of the machine may be any of its services. */
  boolean isOn(GitHost own) {
    return destination.equals(own.destination)
        || (hasUsualPort && destination.host().equals(own.destination.host()));
  }

  /** Where the same forge answers HTTP. */
  Destination web() {
    return isHttp ? destination : new Destination(destination.host(), 443);
  }

  private static Optional<GitHost> of(String scheme, String authority) {
    int usual = requireNonNull(PORTS.get(scheme));
    return Destination.parse(authority, usual)
        .map(found -> new GitHost(found, scheme.startsWith("http"), found.port() == usual));
  }
}
