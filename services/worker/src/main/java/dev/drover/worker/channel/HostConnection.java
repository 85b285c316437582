package dev.drover.worker.channel;

import dev.drover.agent.process.Exit;
import dev.drover.model.event.Channel;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection in the worker's own network. */
final class HostConnection implements Endpoint {
  /** How long a server may take to accept a connection. */
  static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final int READ_BYTES = 32 * 1024;

  private final AsynchronousSocketChannel socket;
  private final Output output;
  private final ByteBuffer incoming = ByteBuffer.allocate(READ_BYTES);
  private final CompletableFuture<Optional<Exit>> ended = new CompletableFuture<>();

  /** Completes once all input so far is passed on. Guarded by this, as are the flags. */
  private CompletableFuture<?> written = CompletableFuture.completedFuture(null);

  private boolean paused;
  private boolean reading;

  private HostConnection(AsynchronousSocketChannel socket, Output output) {
    this.socket = socket;
    this.output = output;
  }

  /** Empty if nothing takes the connection. */
  static CompletableFuture<Optional<Endpoint>> open(InetSocketAddress server, Output output) {
    HostConnection connection;
    try {
      connection =
          new HostConnection(
              AsynchronousSocketChannel.open().setOption(StandardSocketOptions.TCP_NODELAY, true),
              output);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(
          ErrorCode.START_FAILED.exception("The worker cannot open a socket: " + e.getMessage()));
    }
    return connection.connect(server);
  }

  private CompletableFuture<Optional<Endpoint>> connect(InetSocketAddress server) {
    Result<Void> connected = new Result<>();
    try {
      socket.connect(server, null, connected);
    } catch (UnsupportedAddressTypeException withoutIpv6) {
      connected.completeExceptionally(withoutIpv6);
    }
    return connected
        .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .handle(
            (done, failure) -> {
              if (failure != null) {
                close();
                return Optional.empty();
              }
              read();
              return Optional.of(this);
            });
  }

  @Override
  public synchronized CompletableFuture<?> write(byte[] bytes) {
    written = written.thenCompose(before -> writeAll(ByteBuffer.wrap(bytes)));
    return written.handle((done, dropped) -> true);
  }

  @Override
  public synchronized void closeInput() {
    written = written.thenRun(this::shutDownOutput);
  }

  @Override
  public synchronized void pause() {
    paused = true;
  }

  @Override
  public void resume() {
    synchronized (this) {
      paused = false;
    }
    read();
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      // It is closed all the same.
    }
    // A read fails now, so the end follows the last output.
    resume();
  }

  @Override
  public CompletableFuture<Optional<Exit>> ended() {
    return ended.copy();
  }

  private void read() {
    synchronized (this) {
      if (reading || (paused && socket.isOpen())) {
        return;
      }
      reading = true;
    }
    Result<Integer> read = new Result<>();
    read.whenComplete((count, failure) -> take(failure == null ? count : -1));
    socket.read(incoming.clear(), null, read);
  }

  private void take(int count) {
    if (count < 0) {
      close();
      ended.complete(Optional.empty());
      return;
    }
    output.accept(Channel.STDOUT, Arrays.copyOf(incoming.array(), count));
    synchronized (this) {
      reading = false;
    }
    read();
  }

  private CompletableFuture<Integer> writeAll(ByteBuffer bytes) {
    Result<Integer> wrote = new Result<>();
    socket.write(bytes, null, wrote);
    return wrote.thenCompose(count -> bytes.hasRemaining() ? writeAll(bytes) : wrote);
  }

  private void shutDownOutput() {
    try {
      socket.shutdownOutput();
    } catch (IOException e) {
      // The server has gone, which the next read will show.
    }
  }

  private static final class Result<T> extends CompletableFuture<T>
      implements CompletionHandler<T, @Nullable Void> {
    @Override
    public void completed(T result, @Nullable Void attachment) {
      complete(result);
    }

    @Override
    public void failed(Throwable failure, @Nullable Void attachment) {
      completeExceptionally(failure);
    }
  }
}
