package dev.drover.agent.process;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** The bounded queue of writes to one child. Used on the child's loop. */
final class Stdin {
  private static final long MAX_WAITING_BYTES = 64L << 20;

  private final Spawned.Sink sink;
  private final Deque<Write> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private boolean closing;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Write(byte[] bytes, CompletableFuture<Boolean> written) {}

  Stdin(Spawned.Sink sink) {
    this.sink = sink;
  }

  void write(byte[] bytes, CompletableFuture<Boolean> written) {
    if (closing || waitingBytes > MAX_WAITING_BYTES) {
      written.complete(false);
      return;
    }
    waiting.add(new Write(bytes, written));
    waitingBytes += bytes.length;
    if (waiting.size() == 1) {
      writeNext();
    }
  }

  void closeWhenWritten() {
    closing = true;
    if (waiting.isEmpty()) {
      sink.close();
    }
  }

  void abandon() {
    closing = true;
    if (waiting.isEmpty()) {
      sink.close();
    } else {
      sink.closeDuringWrite(waiting.remove().written()::complete);
    }
    while (!waiting.isEmpty()) {
      waiting.remove().written().complete(false);
    }
  }

  private void writeNext() {
    if (!waiting.isEmpty()) {
      sink.write(waiting.element().bytes(), this::wrote);
    } else if (closing) {
      sink.close();
    }
  }

  private void wrote(boolean succeeded) {
    if (!succeeded) {
      abandon();
      return;
    }
    Write done = waiting.remove();
    waitingBytes -= done.bytes().length;
    writeNext();
    done.written().complete(true);
  }
}
