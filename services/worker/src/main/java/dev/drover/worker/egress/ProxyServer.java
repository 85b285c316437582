package dev.drover.worker.egress;

import static java.util.Objects.requireNonNull;

import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One session's proxy as a verticle. Undeploying it closes all of its sockets. */
final class ProxyServer implements Deployable {
  static final int MAX_CONNECTIONS = 256;
  static final int MAX_HEADER_BYTES = 64 * 1024;
  static final int MAX_PIECE_BYTES = 64 * 1024;
  private static final int IDLE_HOURS = 1;

  /**
   * A request goes on waiting after its client has left, and a tunnel counts beside the request in
   * it.
   */
  private static final int MAX_UNANSWERED = 4 * MAX_CONNECTIONS;

  /** What all of a worker's proxies share. */
  record Shared(
      EgressSettings settings,
      CertificateAuthority authority,
      TrustOptions trust,
      Resolver resolver) {}

  /** The parts that need the verticle's context. */
  private record Parts(Context context, Gate gate, Upstream upstream) {}

  private final Shared shared;
  private final Supplier<SessionRules> rules;
  private final Ownership ownership;
  private final ProxyListener listener;
  private final SocketAddress address;
  private final SocketDirectory sockets;
  private final Set<HttpConnection> connections = new HashSet<>();
  private @Nullable Gate deployedGate;
  private volatile int port;
  private int unanswered;

  ProxyServer(
      Shared shared,
      Supplier<SessionRules> rules,
      Ownership ownership,
      ProxyListener listener,
      SocketAddress address,
      SocketDirectory sockets) {
    this.shared = shared;
    this.rules = rules;
    this.ownership = ownership;
    this.listener = listener;
    this.address = address;
    this.sockets = sockets;
  }

  /** The one that it has taken, if it listens on TCP. */
  int port() {
    return port;
  }

  @Override
  public Future<?> deploy(Context context) {
    Gate gate =
        new Gate(
            context,
            () -> new EgressPolicy(shared.settings(), rules.get()),
            ownership,
            listener,
            shared.resolver());
    deployedGate = gate;
    Parts parts =
        new Parts(
            context,
            gate,
            new Upstream(context.owner(), shared.settings().companyProxy(), shared.trust()));
    return context
        .owner()
        .createHttpServer(options())
        .exceptionHandler(clientsFault -> {})
        .connectionHandler(this::count)
        .requestHandler(request -> answer(parts, request, () -> route(parts, request)))
        .listen(address)
        .onSuccess(server -> port = server.actualPort());
  }

  @Override
  public Future<?> undeploy(Context context) {
    requireNonNull(deployedGate).close();
    return Future.succeededFuture();
  }

  private static HttpServerOptions options() {
    return new HttpServerOptions()
        .setHttp2ClearTextEnabled(false)
        .setHandle100ContinueAutomatically(true)
        .setMaxInitialLineLength(MAX_HEADER_BYTES)
        .setMaxHeaderSize(MAX_HEADER_BYTES)
        .setMaxChunkSize(MAX_PIECE_BYTES)
        .setIdleTimeout(IDLE_HOURS)
        .setIdleTimeoutUnit(TimeUnit.HOURS);
  }

  /** Past the limit a request is told why it fails. Far past it, a connection gets no answer. */
  private void count(HttpConnection connection) {
    connection.exceptionHandler(clientsFault -> {});
    if (connections.size() >= 2 * MAX_CONNECTIONS) {
      connection.close();
    } else {
      connections.add(connection.closeHandler(closed -> connections.remove(connection)));
    }
  }

  private void answer(Parts parts, HttpServerRequest request, Supplier<Future<Void>> work) {
    request.pause();
    unanswered++;
    Future.succeededFuture()
        .compose(now -> unanswered > MAX_UNANSWERED ? Future.failedFuture(tooMany()) : work.get())
        .onComplete(over -> unanswered--)
        .onFailure(failure -> parts.gate().report(failure).answer(request));
  }

  private static Refusal tooMany() {
    return Refusal.withStatus(
        503, "Drover lets a session have %d connections at once.".formatted(MAX_CONNECTIONS));
  }

  private Future<Void> route(Parts parts, HttpServerRequest request) {
    if (connections.size() > MAX_CONNECTIONS) {
      throw tooMany();
    }
    if (request.method().equals(HttpMethod.CONNECT)) {
      Tunnel.Inspector inspector =
          (client, first, target, tls) -> inspect(parts, client, first, target, tls);
      return parts
          .gate()
          .admit(RequestLine.destinationOf(request.uri(), 443))
          .compose(
              target -> new Tunnel(parts.gate(), parts.upstream(), inspector, target).run(request))
          // A connection that has become a tunnel no longer reports that it has closed.
          .onSuccess(closed -> connections.remove(request.connection()));
    }
    // A WebSocket comes through a tunnel. Here it would hide the connection's end from the count.
    request.headers().remove("Upgrade");
    RequestLine line = RequestLine.ofUrl(request.uri());
    return parts
        .gate()
        .admit(line.destination())
        .compose(target -> forward(parts, request, line, target));
  }

  /**
   * Vert.x cannot serve HTTP on a socket that is already open, so the tunnel is joined to a server
   * of its own.
   */
  private Future<Void> inspect(
      Parts parts, NetSocket client, Buffer first, Target target, boolean tls) {
    Context context = parts.context();
    Destination destination = target.destination();
    SocketAddress inner = sockets.newAddress();
    return (tls
            ? context.executeBlocking(
                () ->
                    options()
                        .setSsl(true)
                        .setKeyCertOptions(shared.authority().identityFor(destination)),
                false)
            : Future.succeededFuture(options()))
        .compose(
            options ->
                context
                    .owner()
                    .createHttpServer(options)
                    .exceptionHandler(clientsFault -> {})
                    .connectionHandler(
                        connection -> connection.exceptionHandler(clientsFault -> {}))
                    .requestHandler(
                        request ->
                            answer(
                                parts,
                                request,
                                () ->
                                    forward(
                                        parts,
                                        request,
                                        RequestLine.inTunnel(destination, tls, request.uri()),
                                        target)))
                    .listen(inner))
        .compose(
            server ->
                parts
                    .upstream()
                    .connectLocally(inner)
                    .eventually(() -> context.owner().fileSystem().delete(inner.path()))
                    .compose(
                        socket -> {
                          socket.write(first);
                          return Pump.join(client, socket, parts.gate());
                        })
                    .eventually(server::close));
  }

  private Future<Void> forward(
      Parts parts, HttpServerRequest request, RequestLine line, Target target) {
    if (request.method().equals(HttpMethod.CONNECT)) {
      throw Refusal.Reason.HOST_MISMATCH.of(line.destination());
    }
    return new ForwardedRequest(
            parts.context(), parts.gate(), parts.upstream(), listener, request, line, target)
        .run();
  }
}
