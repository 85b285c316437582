package dev.drover.gateway.face;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.core.net.impl.VertxConnection;
import io.vertx.core.net.impl.VertxHandler;
import java.util.Optional;
import java.util.function.BiConsumer;

/** What the gateway does to connections that Vert.x has no public API for. */
public final class ConnectionTuning {
  private static final int MAX_GATHERED_WRITES = 256;

  /** Writes bytes that are whole frames already, in order with its WebSocket's other writes. */
  public interface FrameWriter {
    void write(byte[] frames);
  }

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
      Channel channel = base.channel();
      Optional.ofNullable(channel.pipeline().get(IdleStateHandler.class))
          .ifPresent(idle -> channel.eventLoop().execute(idle::resetWriteTimeout));
    }
  }

  /**
   * Upgrades a request, and reads nothing from the client until {@code setUp} has set its handlers.
   * Otherwise a client that sends a message and hangs up at once could close the socket first.
   */
  public static Future<Void> upgrade(
      HttpServerRequest request, BiConsumer<ServerWebSocket, FrameWriter> setUp) {
    Channel channel = ((ConnectionBase) request.connection()).channel();
    channel.config().setAutoRead(false);
    return request
        .toWebSocket()
        .<Void>map(
            socket -> {
              // The upgrade has replaced the handler. A channel that has closed has none.
              VertxHandler<?> handler = channel.pipeline().get(VertxHandler.class);
              try {
                if (handler != null) {
                  setUp.accept(socket, frames -> write(frames, socket, handler.getConnection()));
                }
              } catch (IllegalStateException e) {
                // A connection may break at any moment, and a closed socket takes no handler.
                if (!socket.isClosed()) {
                  throw e;
                }
              }
              return null;
            })
        .andThen(done -> channel.config().setAutoRead(true));
  }

  private static void write(byte[] frames, ServerWebSocket socket, VertxConnection connection) {
    if (!socket.isClosed()) {
      connection.writeToChannel(Unpooled.wrappedBuffer(frames));
    }
  }
}
