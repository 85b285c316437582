package dev.drover.worker.workspace.git;

import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import dev.drover.worker.egress.EgressProxy;
import dev.drover.worker.egress.SessionProxy;
import java.net.http.HttpClient;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Applies a session's egress rules to git outside its sandbox, which fetches from URLs that a
 * repository chooses.
 *
 * @param allowed the hosts that the session adds to the operator's
 */
public record FetchProxy(EgressProxy proxy, SessionId session, List<HostPattern> allowed) {
  /** A proxy on 127.0.0.1, which listens until it is closed. */
  record Listening(SessionProxy server, int port, Supplier<HttpClient> newClient) {}

  /** Blocks. {@code trusted} pass whatever their address. */
  Listening listen(List<Destination> trusted, Consumer<NetworkDenied> refusals) {
    SessionProxy server = proxy.openBeside(session, refusals);
    int port = server.serveOnLoopback(allowed, trusted);
    return new Listening(server, port, () -> proxy.clientThrough(port));
  }
}
