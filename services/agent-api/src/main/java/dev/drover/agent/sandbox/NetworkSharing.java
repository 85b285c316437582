package dev.drover.agent.sandbox;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a kind of sandbox does so that several of its processes have one network. */
interface NetworkSharing {
  /** Otherwise its processes have the host's. */
  boolean hasOwnNetwork();

  /** Blocks. Makes a network, with a relay to {@code route} if the sandbox has a proxy. */
  NetworkHolder hold(@Nullable ProxyRoute route, Restraint limits);

  /** Runs socat in a holder's network, out of sight of the processes that have joined it. */
  Launch socatIn(String network, List<String> arguments);
}
