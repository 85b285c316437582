package dev.drover.platform.checkpoint;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Cuts a stream at places that its own bytes choose, by a rolling hash. So an insertion changes the
 * chunk that it is in, and shifts no other.
 */
final class Chunker {
  private static final int SMALLEST = 4 * 1024;
  private static final int LARGEST = 32 * 1024;

  /** Past the smallest size, one place in 8,192 is a cut. */
  private static final long CUT = -1L << (Long.SIZE - 13);

  /** Any numbers would do, but other ones would have every file stored once more. */
  private static final long[] GEAR = new Random(0).longs(256).toArray();

  private Chunker() {}

  /** Reads no more than {@code limit} bytes, and returns how many there were. */
  static long cut(InputStream in, long limit, Consumer<byte[]> chunks) throws IOException {
    byte[] buffer = new byte[(int) Math.min(limit, 2 * LARGEST)];
    long read = 0;
    int held = 0;
    while (true) {
      int more = in.readNBytes(buffer, held, (int) Math.min(buffer.length - held, limit - read));
      read += more;
      held += more;
      if (held == 0) {
        return read;
      }
      int end = endOfChunk(buffer, Math.min(held, LARGEST));
      chunks.accept(Arrays.copyOf(buffer, end));
      held -= end;
      System.arraycopy(buffer, end, buffer, 0, held);
    }
  }

  private static int endOfChunk(byte[] buffer, int length) {
    long hash = 0;
    for (int i = SMALLEST; i < length; i++) {
      hash = (hash << 1) + GEAR[buffer[i] & 0xff];
      if ((hash & CUT) == 0) {
        return i + 1;
      }
    }
    return length;
  }
}
