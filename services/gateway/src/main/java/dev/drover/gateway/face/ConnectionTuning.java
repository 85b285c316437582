package dev.drover.gateway.face;

import dev.drover.gateway.store.PublishedEvent;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.WebSocketFrame;
import io.vertx.core.http.WebSocketFrameType;
import io.vertx.core.http.impl.websocket.WebSocketFrameImpl;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.Optional;

/** What the gateway does to connections that Vert.x has no public API for. */
public final class ConnectionTuning {
  private static final int MAX_GATHERED_WRITES = 256;

  private ConnectionTuning() {}

  /**
   * Makes one system call of all that the event loop writes to the connection in one go. No timer
   * is involved: the more the loop has to do, the more it gathers.
   */
  public static void gatherWrites(HttpConnection connection) {
    if (connection instanceof ConnectionBase base) {
      base.channel().pipeline().addFirst(new FlushConsolidationHandler(MAX_GATHERED_WRITES, true));
    }
  }

  /** Counts as traffic on the connection, for a response that cannot send any yet. */
  public static void putOffIdleTimeout(HttpConnection connection) {
    if (connection instanceof ConnectionBase base) {
      Optional.ofNullable(base.channel().pipeline().get(IdleStateHandler.class))
          .ifPresent(IdleStateHandler::resetWriteTimeout);
    }
  }

  /** A text frame of bytes that are UTF-8 already. */
  public static WebSocketFrame frameOf(PublishedEvent event) {
    return new WebSocketFrameImpl(WebSocketFrameType.TEXT, event.bytes(), true);
  }
}
