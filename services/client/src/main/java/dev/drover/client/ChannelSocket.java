package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.api.ChannelReply;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A channel's WebSocket, as blocking calls. It reads ahead only a little, and sends one frame at a
 * time.
 */
final class ChannelSocket implements WebSocket.Listener {
  private static final int READ_AHEAD = 16;

  /** Several of the gateway's pings, at their default pace. */
  private static final Duration SILENCE = Duration.ofSeconds(60);

  sealed interface Frame {}

  record Reply(ChannelReply reply) implements Frame {}

  /** Any part of a binary message. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Output(byte stream, byte[] bytes) implements Frame {}

  private record Ping() implements Frame {}

  private record End() implements Frame {}

  /** Only {@link #READ_AHEAD} frames are ever asked for. */
  private final BlockingQueue<Frame> frames = new LinkedBlockingQueue<>();

  private final StringBuilder text = new StringBuilder();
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
      peeked = take();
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

  private Frame take() {
    try {
      Frame frame = frames.poll(SILENCE.toMillis(), TimeUnit.MILLISECONDS);
      if (frame == null) {
        end();
        return new End();
      }
      socket.request(1);
      return frame;
    } catch (InterruptedException e) {
      throw Transport.interrupted(e);
    }
  }

  void close() {
    closedHere = true;
    end();
  }

  private void end() {
    socket.abort();
    noteEnd();
  }

  private void noteEnd() {
    ended = true;
    sending.completeExceptionally(new IllegalStateException("The socket has ended"));
    frames.add(new End());
  }

  @Override
  public void onOpen(WebSocket opened) {
    opened.request(READ_AHEAD);
  }

  @Override
  public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence piece, boolean last) {
    text.append(piece);
    if (last) {
      frames.add(new Reply(Json.read(text.toString().getBytes(UTF_8), ChannelReply.class)));
      text.setLength(0);
    } else {
      from.request(1);
    }
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer piece, boolean last) {
    if (stream == null && piece.hasRemaining()) {
      stream = piece.get();
    }
    if (stream != null && piece.hasRemaining()) {
      byte[] bytes = new byte[piece.remaining()];
      piece.get(bytes);
      frames.add(new Output(stream, bytes));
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
    frames.add(new Ping());
    return null;
  }

  @Override
  public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
    noteEnd();
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    noteEnd();
  }
}
