package dev.drover.gateway;

import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.channels.ChannelOperations;
import dev.drover.gateway.face.ConnectionTuning;
import dev.drover.gateway.face.FaceOperations;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.grpc.GrpcFace;
import dev.drover.gateway.face.grpc.SessionsRpc;
import dev.drover.gateway.face.http.BlobRoutes;
import dev.drover.gateway.face.http.HookRoute;
import dev.drover.gateway.face.http.HttpFace;
import dev.drover.gateway.face.http.McpRoute;
import dev.drover.gateway.face.http.OidcRoutes;
import dev.drover.gateway.face.http.Origins;
import dev.drover.gateway.face.remoteagent.RemoteAgentRpc;
import dev.drover.gateway.face.ws.ChannelRoute;
import dev.drover.gateway.face.ws.SocketFace;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.loop.SocketLoops;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.config.AccessSettings;
import dev.drover.platform.config.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The gateway's one port, on which HTTP, WebSocket and gRPC are told apart. */
final class PortListener {
  private static final int MISSED_HEARTBEATS = 3;

  /** A provider's token with 200 groups is past the usual 8 KiB. */
  private static final int MAX_HEADER_BYTES = 64 * 1024;

  private final Vertx vertx;
  private final GatewaySettings settings;
  private final Router http;
  private final GrpcFace grpc;
  private final Origins origins;
  private final @Nullable Certificates certificates;

  PortListener(
      Vertx vertx,
      GatewaySettings settings,
      Blobs blobs,
      InstantSource clock,
      Supplier<Backends> backends,
      Runnable checkReady) {
    this.vertx = vertx;
    this.settings = settings;
    BearerTokens tokens = new BearerTokens(settings.token(), () -> backends.get().authenticator());
    origins = new Origins(settings.access(), settings.host(), settings.publicUrl());
    AccessSettings.Tls tls = settings.access().tls();
    certificates = tls == null ? null : new Certificates(vertx, tls);
    Limits limits = settings.limits();
    Duration heartbeat = settings.heartbeat();
    Supplier<OperationRunner> runner = () -> backends.get().runner();
    Supplier<Streams> streams = () -> backends.get().streams();
    OidcRoutes oidc = new OidcRoutes(() -> backends.get().credentials(), settings.publicUrl());
    HookRoute hooks = new HookRoute(() -> backends.get().deliveries());
    http =
        new HttpFace(
                runner,
                streams,
                checkReady,
                tokens,
                new BlobRoutes(vertx, blobs, limits, clock),
                limits.requestBytes(),
                heartbeat)
            .serve(
                FaceOperations.SOCKET, new SocketFace(streams, tokens, limits, heartbeat)::upgrade)
            .serve(
                ChannelOperations.CHANNEL,
                new ChannelRoute(runner, () -> backends.get().channels(), tokens, heartbeat)
                    ::upgrade)
            .serve(FaceOperations.HOOK, (context, caller) -> hooks.serve(context))
            .serve(FaceOperations.OIDC_LOGIN, (context, caller) -> oidc.login(context.request()))
            .serve(
                FaceOperations.OIDC_CALLBACK, (context, caller) -> oidc.callback(context.request()))
            .serveChecked(
                FaceOperations.MCP,
                new McpRoute(() -> backends.get().mcp(), limits.requestBytes(), heartbeat)::serve)
            .router(vertx);
    grpc = new GrpcFace(vertx, tokens, checkReady, limits);
    new SessionsRpc(runner, streams).register(grpc);
    RemoteAgentRpc.register(grpc, () -> backends.get().remoteAgent());
  }

  /** Completes with the port. New connections go to each of the loops in turn. */
  Future<Integer> listen(SocketLoops loops) {
    // Servers that ask Vert.x for the same negative port share one free port.
    int port = settings.port() == 0 ? -1 : settings.port();
    List<Future<HttpServer>> servers =
        loops.contexts().stream()
            .map(loop -> Futures.attemptOn(loop, () -> server().listen(port, settings.host())))
            .toList();
    return Future.all(servers)
        .map(all -> servers.get(0).result())
        .onSuccess(
            server -> {
              // The servers of one port share their certificate.
              if (certificates != null) {
                vertx.setPeriodic(
                    settings.heartbeat().toMillis(), id -> certificates.renew(server));
              }
            })
        .map(HttpServer::actualPort)
        .recover(failure -> Future.failedFuture(cannotListen(failure)));
  }

  private HttpServer server() {
    int messageBytes = settings.limits().requestBytes();
    HttpServerOptions options =
        new HttpServerOptions()
            .setHandle100ContinueAutomatically(true)
            .setMaxHeaderSize(MAX_HEADER_BYTES)
            .setMaxWebSocketFrameSize(messageBytes)
            .setMaxWebSocketMessageSize(messageBytes)
            // Each would compress the same event again for every subscriber.
            .setPerMessageWebSocketCompressionSupported(false)
            .setPerFrameWebSocketCompressionSupported(false)
            // Every stream has heartbeats, so a connection on which nothing moves has no reader.
            .setIdleTimeoutUnit(TimeUnit.MILLISECONDS)
            .setIdleTimeout(
                (int)
                    Math.min(
                        Integer.MAX_VALUE,
                        settings.heartbeat().multipliedBy(MISSED_HEARTBEATS + 1).toMillis()));
    options.getInitialSettings().setMaxHeaderListSize(MAX_HEADER_BYTES);
    if (certificates != null) {
      options.setSsl(true).setUseAlpn(true).setKeyCertOptions(certificates.current());
    }
    return vertx
        .createHttpServer(options)
        .connectionHandler(
            connection -> {
              ConnectionTuning.gatherWrites(connection);
              watchOver(connection);
            })
        .exceptionHandler(broken -> {})
        .invalidRequestHandler(request -> HttpFace.refuseMalformed(request, MAX_HEADER_BYTES))
        .requestHandler(
            request -> {
              if (!origins.admit(request)) {
                return;
              }
              if (GrpcFace.isGrpc(request)) {
                grpc.handle(request);
              } else {
                http.handle(request);
              }
            });
  }

  /**
   * A gRPC stream has no heartbeat of its own, so its HTTP/2 connection is pinged. Runs on the
   * connection's own loop.
   */
  private void watchOver(HttpConnection connection) {
    connection.exceptionHandler(broken -> {});
    if (connection.protocolVersion() != HttpVersion.HTTP_2) {
      return;
    }
    AtomicInteger unanswered = new AtomicInteger();
    long timer =
        vertx.setPeriodic(
            settings.heartbeat().toMillis(),
            id -> {
              if (unanswered.incrementAndGet() > MISSED_HEARTBEATS) {
                vertx.cancelTimer(id);
                connection.close();
              } else {
                connection.ping(Buffer.buffer(new byte[8])).onSuccess(pong -> unanswered.set(0));
              }
            });
    connection.closeHandler(closed -> vertx.cancelTimer(timer));
  }

  private DroverException cannotListen(Throwable failure) {
    String address = settings.host() + ":" + settings.port();
    String reason = String.valueOf(failure.getMessage());
    return reason.contains("in use")
        ? ErrorCode.PORT_IN_USE.exception(
            "The port " + address + " is in use. Stop what uses it, or pass another --port.")
        : ErrorCode.CANNOT_LISTEN.exception(
            "Cannot listen on %s: %s. Check --host and --port."
                .formatted(address, Text.oneLine(reason, 100)));
  }
}
