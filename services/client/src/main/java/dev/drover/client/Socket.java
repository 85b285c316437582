package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One WebSocket, read a frame at a time. It reads ahead only a little, so a slow reader is felt.
 */
final class Socket implements WebSocket.Listener {
  private static final int READ_AHEAD = 16;

  /** Several of the gateway's pings, at their default pace. */
  private static final Duration SILENCE = Duration.ofSeconds(60);

  private final Transport transport;
  private final StringBuilder pieces = new StringBuilder();

  /** An empty one is the end. Only {@link #READ_AHEAD} frames are ever asked for. */
  private final BlockingQueue<Optional<String>> frames = new LinkedBlockingQueue<>();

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
    try {
      Optional<String> frame = frames.poll(SILENCE.toMillis(), TimeUnit.MILLISECONDS);
      if (frame == null || frame.isEmpty()) {
        throw transport.unreachable(new IOException("The WebSocket ended"));
      }
      socket.request(1);
      return Json.read(frame.get().getBytes(UTF_8), JsonNode.class);
    } catch (InterruptedException e) {
      throw Transport.interrupted(e);
    }
  }

  void close() {
    socket.abort();
    frames.add(Optional.empty());
  }

  @Override
  public void onOpen(WebSocket opened) {
    opened.request(READ_AHEAD);
  }

  @Override
  public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence piece, boolean last) {
    pieces.append(piece);
    if (last) {
      frames.add(Optional.of(pieces.toString()));
      pieces.setLength(0);
    } else {
      from.request(1);
    }
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
    frames.add(Optional.empty());
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    frames.add(Optional.empty());
  }
}
