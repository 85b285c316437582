package dev.drover.worker.channel;

import com.google.common.net.InetAddresses;
import dev.drover.model.internal.ErrorCode;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A port whose server may listen on either of the loopback's addresses. */
final class LoopbackPort implements Ports.Port {
  private static final InetAddress IPV4 = InetAddresses.forString("127.0.0.1");
  private static final InetAddress IPV6 = InetAddresses.forString("::1");

  /** Connects to the port at one address, without blocking. */
  interface Dialer {
    /** Empty if nothing takes the connection there. */
    CompletableFuture<Optional<Endpoint>> dial(InetAddress address, Endpoint.Output output);
  }

  private final int port;
  private final Dialer dialer;

  /** Tried first, as a try in a sandbox costs a process. */
  private volatile InetAddress lastAnswered = IPV4;

  LoopbackPort(int port, Dialer dialer) {
    this.port = port;
    this.dialer = dialer;
  }

  @Override
  public CompletableFuture<Endpoint> connect(Endpoint.Output output) {
    InetAddress first = lastAnswered;
    return dial(first, output)
        .thenCompose(
            found ->
                found.isPresent()
                    ? CompletableFuture.completedFuture(found)
                    : dial(first.equals(IPV4) ? IPV6 : IPV4, output))
        .thenApply(
            found ->
                found.orElseThrow(
                    () ->
                        ErrorCode.CONNECTION_REFUSED.exception(
                            "Nothing in the session takes connections on port %d of 127.0.0.1 or ::1. Start the server there. It lasts only as long as the agent or the terminal that started it."
                                .formatted(port))));
  }

  @Override
  public void close() {}

  private CompletableFuture<Optional<Endpoint>> dial(InetAddress address, Endpoint.Output output) {
    return dialer
        .dial(address, output)
        .thenApply(
            found -> {
              found.ifPresent(answered -> lastAnswered = address);
              return found;
            });
  }
}
