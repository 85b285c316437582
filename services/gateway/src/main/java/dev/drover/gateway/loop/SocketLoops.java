package dev.drover.gateway.loop;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Context;
import io.vertx.core.ThreadingModel;
import io.vertx.core.impl.ContextImpl;
import io.vertx.core.impl.EventLoopExecutor;
import io.vertx.core.impl.VertxImpl;
import io.vertx.core.internal.ContextInternal;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The event loops that carry the clients' connections, one for each core. They do the costly part
 * of fan-out: system calls, TLS, and the codecs of HTTP and WebSocket. Requests and messages are
 * still handled on the gateway's own loop, so its state has one thread.
 *
 * <p>Vert.x serves a worker verticle in the same way, but has no public API that makes an event
 * loop the worker. As in such a verticle, a connection can close while a handler runs, and a
 * WebSocket's drain and exception handlers are called on the socket's loop.
 */
public final class SocketLoops implements AutoCloseable {
  /** The gateway's own loop hands over every write, and cannot keep more than these busy. */
  private static final int MAX_LOOPS = 8;

  private final EventLoopGroup loops;
  private final List<Context> contexts;

  /** With a loop for each core. */
  public SocketLoops(Context gateway) {
    this(gateway, Math.min(MAX_LOOPS, Runtime.getRuntime().availableProcessors()));
  }

  public SocketLoops(Context gateway, int count) {
    ContextInternal home = (ContextInternal) gateway;
    loops =
        new MultiThreadIoEventLoopGroup(
            count,
            new DefaultThreadFactory("drover-sockets", true),
            home.owner().transport().ioHandlerFactory());
    contexts = Stream.generate(() -> contextOnNextLoop(home)).limit(count).toList();
  }

  /** A server that listens from one of these contexts has its sockets on that context's loop. */
  public List<Context> contexts() {
    return contexts;
  }

  /** Close Vert.x first, which closes the connections. */
  @Override
  public void close() {
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
  }

  private Context contextOnNextLoop(ContextInternal home) {
    VertxImpl vertx = (VertxImpl) home.owner();
    return new ContextImpl(
            vertx,
            new Object[vertx.contextLocals().size()],
            new EventLoopExecutor(loops.next()),
            ThreadingModel.WORKER,
            home.executor(),
            home.workerPool(),
            home.deploymentID(),
            home.closeFuture(),
            home.classLoader())
        .exceptionHandler(home::reportException);
  }
}
