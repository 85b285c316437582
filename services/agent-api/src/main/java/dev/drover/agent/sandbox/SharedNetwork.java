package dev.drover.agent.sandbox;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import dev.drover.model.DroverException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One network for several confined processes, so that each reaches the servers of the others. It
 * costs nothing until it is first prepared. Thread-safe.
 *
 * @deprecated Internal to Drover.
 */
@Deprecated
public final class SharedNetwork {
  private record Held(NetworkSharing sandbox, NetworkHolder holder) {}

  private volatile @Nullable Held held;
  private volatile boolean closed;

  /** Whether the sandbox's processes are kept from the host's network. */
  public static boolean isPossibleIn(Sandbox sandbox) {
    return sandbox instanceof NetworkSharing sharing && sharing.hasOwnNetwork();
  }

  /**
   * Blocks. Makes the network, also if an earlier one was killed, and brings its relay up to date.
   * Does nothing in a sandbox that has the host's network, or after {@link #close}.
   *
   * @param sandbox is prepared, and the same in every call
   * @param limits hold the network's own processes
   * @throws DroverException if the network does not start
   */
  public synchronized void prepare(Sandbox sandbox, @Nullable ProxyRoute route, Restraint limits) {
    if (closed || !isPossibleIn(sandbox)) {
      return;
    }
    Held before = held;
    if (before != null) {
      if (before.holder().update(route)) {
        return;
      }
      held = null;
      before.holder().end();
    }
    NetworkSharing sharing = (NetworkSharing) sandbox;
    held = new Held(sharing, sharing.hold(route, limits));
    if (closed) {
      close();
    }
  }

  /** Empty while there is none. A network that is made again has another name. */
  public Optional<String> name() {
    return Optional.ofNullable(held)
        .flatMap(now -> closed ? Optional.empty() : now.holder().network());
  }

  /**
   * The launch, marked so that its sandbox puts it into this network. While there is none, it gets
   * a network of its own.
   */
  public Launch join(Launch launch) {
    return name().map(launch::joining).orElse(launch);
  }

  /**
   * Runs socat in this network, where no other process of it can see or signal socat. Empty while
   * there is no network.
   *
   * @throws DroverException if socat is not installed
   */
  public Optional<Launch> socat(List<String> arguments) {
    Held now = held;
    return now == null
        ? Optional.empty()
        : name().map(name -> now.sandbox().socatIn(name, arguments));
  }

  /** Does not block. Processes that have joined keep their loopback, and lose the relay. */
  public void close() {
    closed = true;
    Held now = held;
    if (now != null) {
      now.holder().end();
    }
  }
}
