package dev.drover.agent.process;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A process fresh from a {@link Spawner}. Its pipes are used, and call back, on its loop.
 *
 * @param leadsSession it leads its own session and process group
 * @param killGroup sends KILL to that group in one step, which no fork can outrun
 */
record Spawned(
    long pid,
    boolean leadsSession,
    Runnable killGroup,
    Sink stdin,
    Source stdout,
    Source stderr,
    CompletableFuture<Exit> exit) {

  static final int CHUNK_BYTES = 64 * 1024;

  /** The reading end of a pipe. */
  interface Source {
    /** Asks for one chunk, which is empty at the end. One read is outstanding at a time. */
    void read(Consumer<byte[]> receiver);

    /** Abandons any read, and returns what was already in the pipe if it can. */
    byte[] close();
  }

  /** The writing end of a pipe. */
  interface Sink {
    /** Writes all the bytes, then says whether it could. One write is outstanding at a time. */
    void write(byte[] bytes, Consumer<Boolean> done);

    /** Abandons any write. May be called twice. */
    void close();

    /** Closes while a write is outstanding, and says whether that had got through. */
    default void closeDuringWrite(Consumer<Boolean> done) {
      close();
      done.accept(false);
    }
  }
}
