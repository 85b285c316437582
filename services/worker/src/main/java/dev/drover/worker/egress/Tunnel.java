package dev.drover.worker.egress;

import dev.drover.platform.network.Destination;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetSocket;
import java.nio.channels.ClosedChannelException;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * One CONNECT that has been admitted. Its first bytes decide what happens: TLS to the host that was
 * asked for passes unread, unless the session's rules need to see it; HTTP is always read. Used on
 * the session's context.
 */
final class Tunnel {
  /** Makes servers that read the requests in a tunnel. */
  interface Inspector {
    /** Completes when the client has gone. {@code first} is what it has sent so far. */
    Future<Void> inspect(NetSocket client, Buffer first, Target target, boolean tls);
  }

  private final Gate gate;
  private final Upstream upstream;
  private final Inspector inspector;
  private final Target target;
  private final Destination destination;
  private final Buffer first = Buffer.buffer();

  /** Whether the early connection was given up, and the client no longer ends with it. */
  private boolean inspected;

  Tunnel(Gate gate, Upstream upstream, Inspector inspector, Target target) {
    this.gate = gate;
    this.upstream = upstream;
    this.inspector = inspector;
    this.target = target;
    this.destination = target.destination();
  }

  /** Completes when the tunnel has closed. It fails only while the client can still be answered. */
  Future<Void> run(HttpServerRequest request) {
    if (gate.rules().isInspected(destination)) {
      return accept(request, this::inspect);
    }
    // The host is called first: it may be down, and in some protocols the server speaks first.
    return upstream
        .connect(target)
        .compose(
            server ->
                accept(request, client -> pass(client, server)).onComplete(over -> server.close()));
  }

  private Future<Void> accept(HttpServerRequest request, Function<NetSocket, Future<Void>> serve) {
    if (request.response().closed()) {
      return Future.failedFuture(new ClosedChannelException());
    }
    request.resume();
    return request
        .toNetSocket()
        .compose(
            client ->
                serve
                    .apply(client)
                    .onFailure(gate::report)
                    .transform(over -> client.close().otherwiseEmpty()));
  }

  private Future<Void> inspect(NetSocket client) {
    return greetingOf(client)
        .compose(
            greeting ->
                greeting instanceof Greeting.Other
                    ? Future.failedFuture(Refusal.Reason.UNKNOWN_PROTOCOL.of(destination))
                    : inspector.inspect(client, first, target, greeting instanceof Greeting.Tls));
  }

  private Future<Void> pass(NetSocket client, NetSocket server) {
    Pump.copy(server, client, gate, UnaryOperator.identity())
        .onComplete(
            ended -> {
              if (!inspected) {
                client.close();
              }
            });
    return greetingOf(client)
        .compose(
            greeting -> {
              if (greeting instanceof Greeting.Http) {
                inspected = true;
                server.close();
                return inspector.inspect(client, first, target, false);
              }
              return gate.whenOwner()
                  .compose(
                      sure -> {
                        server.write(first);
                        return Pump.drain(client, server, gate);
                      });
            });
  }

  /**
   * Leaves the client paused. It fails with a {@link Refusal} if the greeting is not for this
   * tunnel.
   */
  private Future<Greeting> greetingOf(NetSocket client) {
    Promise<Greeting> known = Promise.promise();
    client.exceptionHandler(known::tryFail);
    client.endHandler(end -> known.tryFail(new ClosedChannelException()));
    client.handler(
        piece -> {
          Greeting greeting = Greeting.of(first.appendBuffer(piece).getBytes());
          if (!(greeting instanceof Greeting.Unfinished)) {
            client.pause();
            known.tryComplete(greeting);
          }
        });
    return known.future().map(this::checked);
  }

  /** One address often serves many sites, and the server's name chooses among them. */
  private Greeting checked(Greeting greeting) {
    if (greeting instanceof Greeting.Tls tls
        && (tls.serverName() == null
            ? destination.address().isEmpty()
            : !RequestLine.names(tls.serverName(), destination))) {
      throw Refusal.Reason.HOST_MISMATCH.of(destination);
    }
    if (greeting instanceof Greeting.Other
        && (destination.port() == 80 || destination.port() == 443)) {
      throw Refusal.Reason.UNKNOWN_PROTOCOL.of(destination);
    }
    return greeting;
  }
}
