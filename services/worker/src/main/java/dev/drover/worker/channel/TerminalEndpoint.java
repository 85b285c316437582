package dev.drover.worker.channel;

import dev.drover.agent.process.Exit;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A program on a pseudo-terminal. Keys and sizes go to its relay as {@code terminal.pl} says. */
final class TerminalEndpoint implements Endpoint {
  private static final int HEADER_BYTES = 8;
  private static final byte CTRL_D = 4;

  private record Size(int columns, int rows) {}

  private final Endpoint relay;

  /** Only one size is on its way at a time, as no flow control bounds them. */
  private boolean resizing;

  private Optional<Size> nextSize = Optional.empty();

  TerminalEndpoint(Endpoint relay) {
    this.relay = relay;
  }

  @Override
  public CompletableFuture<?> write(byte[] bytes) {
    return send(new Size(0, 0), bytes);
  }

  /** A terminal's input has no end, so this types what stands for one. */
  @Override
  public void closeInput() {
    write(new byte[] {CTRL_D});
  }

  @Override
  public synchronized void resize(int columns, int rows) {
    nextSize = Optional.of(new Size(columns, rows));
    if (!resizing) {
      sendNextSize();
    }
  }

  @Override
  public void pause() {
    relay.pause();
  }

  @Override
  public void resume() {
    relay.resume();
  }

  /** An interactive shell ignores TERM. The relay does not, and its end hangs the terminal up. */
  @Override
  public void close() {
    relay.close();
  }

  @Override
  public CompletableFuture<Optional<Exit>> ended() {
    return relay.ended();
  }

  private synchronized void sendNextSize() {
    Optional<Size> size = nextSize;
    nextSize = Optional.empty();
    resizing = size.isPresent();
    size.ifPresent(next -> send(next, new byte[0]).thenRun(this::sendNextSize));
  }

  private CompletableFuture<?> send(Size size, byte[] typed) {
    return relay.write(
        ByteBuffer.allocate(HEADER_BYTES + typed.length)
            .putInt(typed.length)
            .putShort((short) size.rows())
            .putShort((short) size.columns())
            .put(typed)
            .array());
  }
}
