package dev.drover.worker.channel;

import dev.drover.agent.process.Exit;
import dev.drover.model.event.Channel;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A program or a connection, with bytes going in and out. Any thread may call its methods, and none
 * blocks.
 */
public interface Endpoint {
  /** Gets the output in order, on any thread, and must not block. The array is its to keep. */
  interface Output {
    void accept(Channel stream, byte[] bytes);
  }

  /** Completes once the bytes are passed on, or dropped as nothing reads them any more. */
  CompletableFuture<?> write(byte[] bytes);

  /** No input follows what has been written. */
  void closeInput();

  /** Only a terminal has a size. */
  default void resize(int columns, int rows) {}

  /** Stops reading, so that the other side blocks. Output that was read already may still come. */
  void pause();

  void resume();

  /** Ends it and all that it has started. */
  void close();

  /**
   * Completes after the last output, once nothing of it runs: with a program's exit, or empty for a
   * connection.
   */
  CompletableFuture<Optional<Exit>> ended();
}
