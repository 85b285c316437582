package dev.drover.launcher.forward;

import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * One port on the loopback's addresses. It takes both, as a browser may try either for {@code
 * localhost}, and must not find another program there.
 */
record LocalPort(List<ServerSocket> listeners) implements AutoCloseable {
  private static final int BACKLOG = 512;

  @SuppressWarnings("AddressSelection") // Each is a literal address.
  static LocalPort bind(PortPair pair) {
    List<ServerSocket> listeners = new ArrayList<>();
    try {
      ServerSocket first =
          new ServerSocket(pair.local(), BACKLOG, InetAddress.getAllByName("127.0.0.1")[0]);
      listeners.add(first);
      InetAddress ipv6 = InetAddress.getAllByName("::1")[0];
      if (NetworkInterface.getByInetAddress(ipv6) != null) {
        listeners.add(new ServerSocket(first.getLocalPort(), BACKLOG, ipv6));
      }
      return new LocalPort(listeners);
    } catch (IOException e) {
      new LocalPort(listeners).close();
      throw ErrorCode.PORT_IN_USE.exception(
          "Port %1$d of this machine cannot be used (%2$s). Name another as in LOCAL:%3$d, or take a free one with 0:%3$d."
              .formatted(pair.local(), e.getMessage(), pair.remote()));
    }
  }

  int number() {
    return listeners.get(0).getLocalPort();
  }

  @Override
  public void close() {
    for (ServerSocket listener : listeners) {
      try {
        listener.close();
      } catch (IOException e) {
        // It accepts nothing more all the same.
      }
    }
  }
}
