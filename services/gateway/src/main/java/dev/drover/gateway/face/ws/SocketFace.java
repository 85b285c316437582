package dev.drover.gateway.face.ws;

import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.ConnectionTuning;
import dev.drover.gateway.face.ConnectionTuning.FrameWriter;
import dev.drover.gateway.face.Streams;
import dev.drover.model.DroverException;
import dev.drover.platform.config.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.function.Supplier;

/** Upgrades requests to WebSockets. */
public final class SocketFace {
  private final Supplier<Streams> streams;
  private final BearerTokens tokens;
  private final Limits limits;
  private final Duration heartbeat;
  private final ViewFrames views = new ViewFrames();

  /** {@code streams} throws while the gateway is starting. */
  public SocketFace(
      Supplier<Streams> streams, BearerTokens tokens, Limits limits, Duration heartbeat) {
    this.streams = streams;
    this.tokens = tokens;
    this.limits = limits;
    this.heartbeat = heartbeat;
  }

  /** An anonymous caller must send a token in the first frame. */
  public Future<Void> upgrade(RoutingContext context, Caller caller) {
    Streams started = streams.get();
    if (!isUpgrade(context.request())) {
      throw noUpgrade();
    }
    return ConnectionTuning.upgrade(
        context.request(),
        (socket, frames) -> open(context.vertx(), socket, frames, started, caller));
  }

  /** The drafts before RFC 6455 name no version, and frame their messages in another way. */
  static boolean isUpgrade(HttpServerRequest request) {
    return request.canUpgradeToWebSocket() && request.headers().contains("Sec-WebSocket-Version");
  }

  static DroverException noUpgrade() {
    return Problem.invalid("This route is a WebSocket. Connect with a WebSocket client.");
  }

  private void open(
      Vertx vertx, ServerWebSocket socket, FrameWriter frames, Streams started, Caller caller) {
    new SocketConnection(vertx, socket, frames, started, tokens, limits, views)
        .open(caller.equals(Caller.ANONYMOUS) ? null : caller, heartbeat);
  }
}
