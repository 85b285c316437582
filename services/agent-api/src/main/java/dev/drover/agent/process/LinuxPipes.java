package dev.drover.agent.process;

import com.sun.jna.Memory;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;

/** The service's non-blocking ends of a child's pipes. */
final class LinuxPipes {
  /** The most that a pipe can be made to hold without privileges. */
  private static final int MAX_PIPE_BYTES = 1 << 20;

  private static final ThreadLocal<Memory> BUFFER =
      ThreadLocal.withInitial(() -> new Memory(Spawned.CHUNK_BYTES));

  private LinuxPipes() {}

  private static boolean wouldBlock(long result) {
    return result < 0 && (LibC.errno() == LibC.EAGAIN || LibC.errno() == LibC.EINTR);
  }

  static final class Reader implements Spawned.Source {
    private final Poller.Descriptor pipe;

    /** After a full chunk more is likely to wait, and asking the poller would only cost time. */
    private boolean wasFull;

    Reader(Poller.Descriptor pipe) {
      this.pipe = pipe;
    }

    @Override
    public void read(Consumer<byte[]> receiver) {
      Runnable attempt = () -> readNow().ifPresentOrElse(receiver, () -> read(receiver));
      if (wasFull) {
        pipe.soon(attempt);
      } else {
        pipe.when(LibC.EPOLLIN, attempt);
      }
    }

    @Override
    public byte[] close() {
      ByteArrayOutputStream rest = new ByteArrayOutputStream();
      byte[] chunk;
      do {
        chunk = readNow().orElse(new byte[0]);
        rest.writeBytes(chunk);
      } while (chunk.length > 0 && rest.size() < MAX_PIPE_BYTES);
      pipe.close();
      return rest.toByteArray();
    }

    /** Nothing if the pipe is empty, and an empty chunk if it has ended. */
    private Optional<byte[]> readNow() {
      Memory buffer = BUFFER.get();
      long count = LibC.read(pipe.fd, buffer, Spawned.CHUNK_BYTES);
      wasFull = count == Spawned.CHUNK_BYTES;
      return wouldBlock(count)
          ? Optional.empty()
          : Optional.of(buffer.getByteArray(0, (int) Math.max(0, count)));
    }
  }

  record Writer(Poller.Descriptor pipe) implements Spawned.Sink {
    @Override
    public void write(byte[] bytes, Consumer<Boolean> done) {
      pipe.soon(() -> writeFrom(0, bytes, done));
    }

    private void writeFrom(int start, byte[] bytes, Consumer<Boolean> done) {
      int end = Math.min(bytes.length, start + Spawned.CHUNK_BYTES);
      long count = LibC.write(pipe.fd, Arrays.copyOfRange(bytes, start, end), end - start);
      int reached = start + (int) Math.max(0, count);
      if (count < 0 && !wouldBlock(count)) {
        done.accept(false);
      } else if (reached == bytes.length) {
        done.accept(true);
      } else {
        pipe.when(LibC.EPOLLOUT, () -> writeFrom(reached, bytes, done));
      }
    }

    @Override
    public void close() {
      pipe.close();
    }
  }
}
