package dev.drover.client;

import java.net.http.WebSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a WebSocket has received, for one reader that blocks. It reads ahead only a little, so the
 * gateway feels a slow reader.
 *
 * @param <F> a frame, as the reader wants it
 */
abstract class SocketReader<F> implements WebSocket.Listener {
  private static final int READ_AHEAD = 16;

  /** Several of the gateway's pings, at their default pace. */
  private static final Duration SILENCE = Duration.ofSeconds(60);

  /** An empty one is the end. Only {@link #READ_AHEAD} frames are ever asked for. */
  private final BlockingQueue<Optional<F>> frames = new LinkedBlockingQueue<>();

  private final StringBuilder text = new StringBuilder();

  /** The frame for a whole text message. */
  abstract F frameOf(String message);

  /** Blocks. Empty if the socket has ended or fallen silent. */
  final Optional<F> take(WebSocket socket) {
    try {
      Optional<F> frame = frames.poll(SILENCE.toMillis(), TimeUnit.MILLISECONDS);
      if (frame == null) {
        return Optional.empty();
      }
      socket.request(1);
      return frame;
    } catch (InterruptedException e) {
      throw Transport.interrupted(e);
    }
  }

  final void add(F frame) {
    frames.add(Optional.of(frame));
  }

  /** The reader gets the end after the frames that have arrived. */
  void noteEnd() {
    frames.add(Optional.empty());
  }

  @Override
  public final void onOpen(WebSocket opened) {
    opened.request(READ_AHEAD);
  }

  @Override
  public final @Nullable CompletionStage<?> onText(
      WebSocket from, CharSequence piece, boolean last) {
    text.append(piece);
    if (last) {
      add(frameOf(text.toString()));
      text.setLength(0);
    } else {
      from.request(1);
    }
    return null;
  }

  @Override
  public final @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
    noteEnd();
    return null;
  }

  @Override
  public final void onError(WebSocket from, Throwable error) {
    noteEnd();
  }
}
