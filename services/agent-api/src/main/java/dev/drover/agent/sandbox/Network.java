package dev.drover.agent.sandbox;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one confined process can reach, and what each kind of sandbox must do to make it so. */
record Network(SandboxOptions options, Optional<Relay> relay) {
  static Network of(SandboxOptions options, Enclosure enclosure) {
    return new Network(options, Relay.of(options, enclosure));
  }

  /** For the holder of a network, which sees no files but the system's. */
  static Enclosure bare(@Nullable ProxyRoute route) {
    return new Enclosure(List.of(), List.of(), List.of(), route);
  }

  /** Otherwise the process has only a loopback. */
  boolean isOpen() {
    return options.network() && !options.proxied();
  }

  /** Call it once all else is shown. */
  void closeOtherWays(View view) {
    if (options.proxied()) {
      HostSockets.hideIn(view);
    }
  }

  Map<String, String> variables(Map<String, String> given) {
    return relay
        .map(present -> ProxyVariables.through(present, given))
        .orElseGet(() -> options.proxied() ? ProxyVariables.withoutOtherProxies(given) : given);
  }
}
