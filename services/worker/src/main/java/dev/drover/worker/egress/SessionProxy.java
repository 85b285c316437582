package dev.drover.worker.egress;

import dev.drover.agent.sandbox.ProxyRoute;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import io.vertx.core.Vertx;
import io.vertx.core.net.SocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One session's way out. It listens from its first use until it is closed. Thread-safe. */
public final class SessionProxy implements AutoCloseable {
  private final Vertx vertx;
  private final ProxyServer.Shared shared;
  private final Path trustDirectory;
  private final SocketDirectory sockets;
  private final Ownership ownership;
  private final ProxyListener listener;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  private final CompletableFuture<String> deployment = new CompletableFuture<>();

  private volatile SessionRules rules = SessionRules.NONE;

  /** Guarded by this. */
  private @Nullable ProxyServer server;

  SessionProxy(
      Vertx vertx,
      ProxyServer.Shared shared,
      Path trustDirectory,
      SocketDirectory sockets,
      Ownership ownership,
      ProxyListener listener) {
    this.vertx = vertx;
    this.shared = shared;
    this.trustDirectory = trustDirectory;
    this.sockets = sockets;
    this.ownership = ownership;
    this.listener = listener;
  }

  /** Blocks. These rules hold from now on. Empty once it is closed. */
  public Optional<ProxyRoute> serve(SessionRules now) {
    if (closed.isDone()) {
      return Optional.empty();
    }
    listen(now, sockets.entranceAddress());
    List<HostPattern> listed =
        shared.settings().listed().stream().filter(host -> isLoopback(host.host())).toList();
    Stream<Integer> gateway =
        Stream.ofNullable(now.gateway())
            .map(SessionRules.GatewayAccess::address)
            .filter(address -> isLoopback(address.host()))
            .map(Destination::port);
    List<Integer> ports =
        Stream.concat(listed.stream().flatMap(host -> host.ports().stream()), gateway)
            .distinct()
            .toList();
    return Optional.of(
        new ProxyRoute(sockets.entrance(), trustDirectory, ports, !listed.isEmpty()));
  }

  /**
   * Blocks. Serves a program outside the sandbox, in place of a sandbox, and returns the port on
   * 127.0.0.1. Any user of the machine can connect to it, so there are no secrets in its rules.
   */
  public int serveOnLoopback(List<HostPattern> allowed, List<Destination> trusted) {
    return listen(
            new SessionRules(allowed, List.of(), List.of(), null, trusted),
            SocketAddress.inetSocketAddress(0, "127.0.0.1"))
        .port();
  }

  /** Does not block. Open tunnels end too. */
  @Override
  public void close() {
    closed.complete(null);
  }

  Ownership ownership() {
    return ownership;
  }

  ProxyListener listener() {
    return listener;
  }

  CompletableFuture<Void> closed() {
    return closed;
  }

  /**
   * For one that is closed. If it is just beginning to listen, it stops once it has begun. Never
   * fails.
   */
  CompletableFuture<?> undeploy() {
    CompletableFuture<?> gone =
        deployment.thenCompose(
            id ->
                vertx
                    .undeploy(id)
                    .eventually(
                        () -> vertx.executeBlocking(Executors.callable(sockets::delete), false))
                    .otherwiseEmpty()
                    .toCompletionStage());
    return deployment.isDone() ? gone : CompletableFuture.completedFuture(null);
  }

  private synchronized ProxyServer listen(SessionRules now, SocketAddress address) {
    rules = now;
    if (server == null) {
      ProxyServer made =
          new ProxyServer(shared, () -> rules, ownership, listener, address, sockets);
      sockets.create();
      deployment.complete(deploy(made));
      server = made;
    }
    return server;
  }

  private String deploy(ProxyServer made) {
    try {
      return vertx.deployVerticle(made).toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      sockets.delete();
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The egress proxy cannot listen: " + e.getCause());
    }
  }

  private static boolean isLoopback(String host) {
    return host.equals("127.0.0.1");
  }
}
