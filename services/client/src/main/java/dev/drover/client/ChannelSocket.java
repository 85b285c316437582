package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.api.ChannelReply;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A channel's WebSocket, as blocking calls. It sends one frame at a time. */
final class ChannelSocket extends SocketReader<ChannelSocket.Frame> {

  sealed interface Frame {}

  record Reply(ChannelReply reply) implements Frame {}

  /** Any part of a binary message. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Output(byte stream, byte[] bytes) implements Frame {}

  private record Ping() implements Frame {}

  private record End() implements Frame {}

  private final WebSocket socket;

  /** The first byte of the binary message that is arriving. */
  private @Nullable Byte stream;

  private @Nullable Frame peeked;
  private volatile CompletableFuture<?> sending = CompletableFuture.completedFuture(null);
  private volatile boolean ended;
  private volatile boolean closedHere;

  ChannelSocket(Transport transport, String path) {
    socket = transport.openSocket(path, this);
  }

  /** False if the socket has ended. */
  boolean send(String frame) {
    return send(() -> socket.sendText(frame, true));
  }

  boolean send(ByteBuffer frame) {
    return send(() -> socket.sendBinary(frame, true));
  }

  private synchronized boolean send(Supplier<CompletableFuture<WebSocket>> start) {
    try {
      sending = start.get().copy();
      if (ended) {
        return false;
      }
      sending.get();
      return true;
    } catch (ExecutionException e) {
      return false;
    } catch (InterruptedException e) {
      // The frame is half sent, so no other can follow it.
      close();
      throw Transport.interrupted(e);
    }
  }

  /** A {@link Reply} or an {@link Output}. Throws if the socket has ended or fallen silent. */
  Frame next() {
    Frame frame = peek();
    peeked = null;
    return frame;
  }

  Frame peek() {
    while (peeked == null || peeked instanceof Ping) {
      peeked = take(socket).orElseGet(this::end);
    }
    if (closedHere) {
      throw ErrorCode.INTERRUPTED.exception("The channel has been closed.");
    }
    if (peeked instanceof End) {
      throw ErrorCode.UNREACHABLE.exception(
          "The connection to the gateway was lost, which ends what was running through it.");
    }
    return peeked;
  }

  void close() {
    closedHere = true;
    end();
  }

  private Frame end() {
    socket.abort();
    noteEnd();
    return new End();
  }

  @Override
  void noteEnd() {
    ended = true;
    sending.completeExceptionally(new IllegalStateException("The socket has ended"));
    super.noteEnd();
  }

  @Override
  Frame frameOf(String message) {
    return new Reply(Json.read(message.getBytes(UTF_8), ChannelReply.class));
  }

  @Override
  public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer piece, boolean last) {
    if (stream == null && piece.hasRemaining()) {
      stream = piece.get();
    }
    if (stream != null && piece.hasRemaining()) {
      byte[] bytes = new byte[piece.remaining()];
      piece.get(bytes);
      add(new Output(stream, bytes));
    } else {
      from.request(1);
    }
    if (last) {
      stream = null;
    }
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onPing(WebSocket from, ByteBuffer message) {
    add(new Ping());
    return null;
  }
}
