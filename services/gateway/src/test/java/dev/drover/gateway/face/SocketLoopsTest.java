package dev.drover.gateway.face;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.face.ConnectionTuning.FrameWriter;
import dev.drover.gateway.log.TestLoop;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.loop.SocketLoops;
import dev.drover.gateway.stream.Outlet;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Real sockets on three loops, and one loop that stands for the gateway's own. */
class SocketLoopsTest {
  private final TestLoop gateway = new TestLoop();
  private final TestLoop clients = new TestLoop();
  private final SocketLoops loops = new SocketLoops(gateway.context(), 3);
  private final WebSocketClient client = clients.context().owner().createWebSocketClient();
  private final Map<Thread, Integer> connectionsByThread = new ConcurrentHashMap<>();
  private final Set<Thread> handlerThreads = ConcurrentHashMap.newKeySet();

  @AfterEach
  void close() {
    clients.close();
    gateway.close();
    loops.close();
  }

  @Test
  void connectionsAreSpreadOverTheLoopsAndHandledOnTheGatewaysOwn() {
    List<String> heard = new CopyOnWriteArrayList<>();
    int port =
        listen(
            (socket, frames) ->
                socket
                    .textMessageHandler(text -> handled(() -> heard.add(text)))
                    .closeHandler(closed -> handled(() -> heard.add("closed"))));

    for (int i = 0; i < 6; i++) {
      clients.await(
          () ->
              client
                  .connect(port, "127.0.0.1", "/")
                  .compose(socket -> socket.writeTextMessage("Hello").eventually(socket::close)));
    }
    gateway.until(() -> heard.size() == 12);

    Thread own = gateway.get(Thread::currentThread);
    assertThat(connectionsByThread).doesNotContainKey(own);
    assertThat(connectionsByThread.values()).containsExactly(2, 2, 2);
    assertThat(handlerThreads).containsExactly(own);
    assertThat(heard).filteredOn("Hello"::equals).hasSize(6);
  }

  @Test
  void aClientThatStopsReadingStopsTheWriterAndThenGetsEverythingInOrder() {
    List<Counter> counters = new CopyOnWriteArrayList<>();
    int port = listen((socket, frames) -> counters.add(new Counter(socket, frames)));
    List<Integer> read = new CopyOnWriteArrayList<>();
    WebSocket stalled =
        clients.await(
            () ->
                client
                    .connect(port, "127.0.0.1", "/")
                    .map(socket -> socket.binaryMessageHandler(data -> read.add(data.getInt(0))))
                    .map(WebSocket::pause));
    gateway.until(() -> !counters.isEmpty());
    Counter counter = counters.get(0);

    gateway.run(counter::write);
    gateway.until(counter.outlet::isFull);
    assertThat(gateway.get(() -> counter.next)).isLessThan(Counter.FRAMES);

    clients.run(stalled::resume);
    clients.until(() -> read.size() == Counter.FRAMES);
    assertThat(read).isEqualTo(IntStream.range(0, Counter.FRAMES).boxed().toList());
    assertThat(handlerThreads).containsExactly(gateway.get(Thread::currentThread));
  }

  private int listen(BiConsumer<ServerWebSocket, FrameWriter> onSocket) {
    Vertx vertx = gateway.context().owner();
    int port = 0;
    for (Context loop : loops.contexts()) {
      HttpServer server =
          vertx
              .createHttpServer()
              .connectionHandler(
                  connection -> {
                    ConnectionTuning.gatherWrites(connection);
                    connectionsByThread.merge(Thread.currentThread(), 1, Integer::sum);
                  })
              .requestHandler(
                  request -> handled(() -> ConnectionTuning.upgrade(request, onSocket)));
      port = Futures.attemptOn(loop, () -> server.listen(-1, "127.0.0.1")).await().actualPort();
    }
    return port;
  }

  private void handled(Runnable work) {
    handlerThreads.add(Thread.currentThread());
    work.run();
  }

  /** Writes numbered frames while there is room: 60 MB, which is more than a socket buffers. */
  private final class Counter {
    static final int FRAMES = 1000;
    private static final short FRAME_BYTES = (short) 60_000;

    final FrameWriter frames;
    final Outlet outlet;
    int next;

    Counter(ServerWebSocket socket, FrameWriter frames) {
      this.frames = frames;
      this.outlet = Outlet.of(socket);
    }

    void write() {
      for (; next < FRAMES; next++) {
        if (outlet.isFull()) {
          outlet.whenDrained(() -> handled(this::write));
          return;
        }
        ByteBuffer frame = ByteBuffer.allocate(4 + Short.toUnsignedInt(FRAME_BYTES));
        frame.put((byte) 0x82).put((byte) 126).putShort(FRAME_BYTES).putInt(next);
        frames.write(frame.array());
      }
    }
  }
}
