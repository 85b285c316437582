package dev.drover.agent.process;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.loop.Loop;
import dev.drover.model.Daemons;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Spawns with the JDK's {@link ProcessBuilder}, and blocks a pooled thread on each pipe. */
final class PortableSpawner implements Spawner {
  /** A write outlasts its process only while a descendant holds the pipe and does not read. */
  private static final long LAST_WRITE_SECONDS = 5;

  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("drover-pipe"));

  @Override
  public Spawned spawn(
      List<String> command, Path directory, Map<String, String> environment, Loop loop) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      throw Programs.cannotStart(command.get(0), String.valueOf(cause.getMessage()));
    }
    return new Spawned(
        process.pid(),
        false,
        () -> {},
        new StreamSink(process.getOutputStream(), loop),
        new StreamSource(process.getInputStream(), loop),
        new StreamSource(process.getErrorStream(), loop),
        process.onExit().thenApply(ended -> new Exit(ended.exitValue(), null, false)));
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  /** Closing waits for a blocked read or write, so it too happens off the loop. */
  private void closeLater(Closeable stream) {
    threads.submit(
        () -> {
          stream.close();
          return null;
        });
  }

  private final class StreamSource implements Spawned.Source {
    private final InputStream stream;
    private final Loop loop;
    private boolean closed;

    StreamSource(InputStream stream, Loop loop) {
      this.stream = stream;
      this.loop = loop;
    }

    @Override
    public void read(Consumer<byte[]> receiver) {
      CompletableFuture.supplyAsync(this::readChunk, threads)
          .thenAcceptAsync(
              chunk -> {
                if (!closed) {
                  receiver.accept(chunk);
                }
              },
              loop);
    }

    private byte[] readChunk() {
      byte[] buffer = new byte[Spawned.CHUNK_BYTES];
      try {
        return Arrays.copyOf(buffer, Math.max(0, stream.read(buffer)));
      } catch (IOException e) {
        return new byte[0];
      }
    }

    @Override
    public byte[] close() {
      closed = true;
      closeLater(stream);
      return new byte[0];
    }
  }

  private final class StreamSink implements Spawned.Sink {
    private final OutputStream stream;
    private final Loop loop;
    private CompletableFuture<Boolean> writing = CompletableFuture.completedFuture(false);
    private boolean closed;

    StreamSink(OutputStream stream, Loop loop) {
      this.stream = stream;
      this.loop = loop;
    }

    @Override
    public void write(byte[] bytes, Consumer<Boolean> done) {
      writing = CompletableFuture.supplyAsync(() -> writeAll(bytes), threads);
      writing.thenAcceptAsync(
          succeeded -> {
            if (!closed) {
              done.accept(succeeded);
            }
          },
          loop);
    }

    private boolean writeAll(byte[] bytes) {
      try {
        stream.write(bytes);
        stream.flush();
        return true;
      } catch (IOException e) {
        return false;
      }
    }

    @Override
    public void close() {
      closed = true;
      closeLater(stream);
    }

    /** The process can read the bytes and exit before the thread that wrote them has said so. */
    @Override
    public void closeDuringWrite(Consumer<Boolean> done) {
      close();
      writing
          .completeOnTimeout(false, LAST_WRITE_SECONDS, TimeUnit.SECONDS)
          .thenAcceptAsync(done, loop);
    }
  }
}
