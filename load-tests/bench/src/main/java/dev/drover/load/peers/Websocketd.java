package dev.drover.load.peers;

import dev.drover.load.rig.Lab;
import dev.drover.load.stream.Channel;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import java.util.List;
import java.util.Map;

/** The agent behind websocketd, which makes a text frame of each line and stores nothing. */
public final class Websocketd {
  private Websocketd() {}

  public static Channel open(Lab lab) {
    int port = Lab.freePort();
    Ports.await(
        port,
        lab.start(
            Map.of(),
            List.of(
                "websocketd",
                "--address=" + Lab.LOOPBACK,
                "--port=" + port,
                "--loglevel=error",
                lab.python(),
                "-S",
                Lab.AGENT.toString())));
    WebSocketClient client = lab.vertx().createWebSocketClient();
    // Vert.x closes a client that nothing refers to.
    lab.own(client::close);
    WebSocket socket = client.connect(port, Lab.LOOPBACK, "/").await();
    Channel channel = new Channel(load -> socket.writeTextMessage(load.prompt()));
    socket.frameHandler(frame -> channel.onText(frame.textData()));
    socket.exceptionHandler(channel::fail);
    return channel;
  }
}
