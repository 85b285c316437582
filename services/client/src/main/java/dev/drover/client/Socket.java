package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.http.WebSocket;

/** The API's WebSocket, read a frame at a time. */
final class Socket extends SocketReader<String> {

  private final Transport transport;

  private final WebSocket socket;

  Socket(Transport transport) {
    this.transport = transport;
    this.socket = transport.openSocket("/v1/ws", this);
  }

  void send(JsonNode frame) {
    socket.sendText(Json.text(frame), true);
  }

  /** Throws {@code unreachable} if the socket has closed or fallen silent. */
  JsonNode next() {
    String frame =
        take(socket)
            .orElseThrow(() -> transport.unreachable(new IOException("The WebSocket ended")));
    return Json.read(frame.getBytes(UTF_8), JsonNode.class);
  }

  void close() {
    socket.abort();
    noteEnd();
  }

  @Override
  String frameOf(String message) {
    return message;
  }
}
