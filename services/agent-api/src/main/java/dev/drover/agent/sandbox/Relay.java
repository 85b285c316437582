package dev.drover.agent.sandbox;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Joins a sandbox's own loopback to its session's proxy. Few programs can use a proxy on a Unix
 * socket, so socat listens on a port inside and passes each connection on. The relay guards
 * nothing: a process that ends it, or uses the socket itself, gains no other way out.
 */
record Relay(ProxyRoute route) {
  static final String PROGRAM = "socat";
  static final String ADDRESS = "127.0.0.1";

  /** Short, as a socket's path has at most 108 bytes, and below no directory that is mounted. */
  static final Path SOCKET = Path.of("/drover-egress/proxy.sock");

  static final Path TRUST = SOCKET.resolveSibling("trust");

  /** Not a port that servers favour, nor one that Linux gives to clients. */
  private static final int USUAL_PORT = 23128;

  /**
   * Each socat is an orphan that holds none of the command's pipes, and its log says when it
   * listens. It would end on TERM even if that were ignored, so the signal is blocked where env can
   * do so. A larger buffer than a socket's own would let one direction stall the other.
   */
  private static final String SCRIPT =
      """
      (
        spare='env --block-signal=HUP,INT,QUIT,TERM'; $spare true 2>/dev/null || spare=
        listen() {
          { LC_ALL=C $spare %s -4 -d -d -b131072 \\
              "TCP4-LISTEN:$1,bind=%s,fork,reuseaddr,nodelay,backlog=512" "$2" 2>&1 >/dev/null &
          } | {
            while read -r line; do
              case $line in *' listening on '*) exit 0;; *' N '*) ;; *) why=$line;; esac
            done
            echo "Drover's relay to the egress proxy did not start: $why" >&2; exit 1
          }
        }
        %s
      ) </dev/null >/dev/null || exit 126
      """;

  /** Empty if the process gets no network, or the host's. */
  static Optional<Relay> of(SandboxOptions options, Enclosure enclosure) {
    return Optional.ofNullable(enclosure.proxy())
        .filter(route -> options.proxied() && options.network())
        .map(Relay::new);
  }

  /** Where the proxy is, inside. */
  int port() {
    return IntStream.iterate(USUAL_PORT, port -> port + 1)
        .filter(port -> !route.loopbackPorts().contains(port))
        .findFirst()
        .orElseThrow();
  }

  /** What to mount read-only, by its path inside. */
  Map<Path, Path> mounts(Collection<Path> systemBundles) {
    Map<Path, Path> mounts = new TreeMap<>(Map.of(SOCKET, route.socket(), TRUST, route.trust()));
    // Programs that use GnuTLS, such as wget, read no variable that names certificates.
    systemBundles.forEach(path -> mounts.put(path, route.trust().resolve(ProxyRoute.PEM_FILE)));
    return mounts;
  }

  /** Lines for sh that return once every port listens. A loopback port may fail to be bound. */
  String start(String socat) {
    return script(
        socat,
        "%s listen %s UNIX-CONNECT:%s && wait"
            .formatted(tunnels(route.loopbackPorts()), port(), SOCKET));
  }

  /** The same for further loopback ports, once the relay runs. */
  String add(String socat, List<Integer> loopbackPorts) {
    return script(socat, tunnels(loopbackPorts) + " wait");
  }

  private String tunnels(List<Integer> loopbackPorts) {
    return loopbackPorts.stream()
        .map(
            port ->
                "listen %1$s PROXY:%2$s:%2$s:%1$s,proxyport=%3$s,nodelay 2>/dev/null &"
                    .formatted(port, ADDRESS, port()))
        .collect(Collectors.joining(" "));
  }

  private static String script(String socat, String listeners) {
    return SCRIPT.formatted("'" + socat.replace("'", "'\\''") + "'", ADDRESS, listeners);
  }
}
