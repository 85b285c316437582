package dev.drover.load.stream;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;

/**
 * Checks every message of one load as one client gets it: whole, once and in order. Its text may
 * come in pieces of any size. Fed by one thread.
 */
public final class Tally {
  private static final char[] FILLER = Load.FILLER.toCharArray();

  /** With the time on the monotonic clock at which the last message came. */
  public record Count(long received, long lost, long endedAt) {}

  private final Load load;
  private final Histogram latencies;
  private final CompletableFuture<Count> count = new CompletableFuture<>();
  private final char[] message;
  private int filled;
  private long expected;
  private long received;

  /** The histogram gets the microseconds by which each paced message came after it was due. */
  public Tally(Load load, Histogram latencies) {
    this.load = load;
    this.latencies = latencies;
    this.message = new char[load.size()];
  }

  public Load load() {
    return load;
  }

  /** Completes with the load's end, and fails at a message that is damaged, repeated or late. */
  public CompletableFuture<Count> count() {
    return count;
  }

  public void fail(Throwable cause) {
    count.completeExceptionally(cause);
  }

  void accept(char[] text, int offset, int length) {
    for (int at = offset, end = offset + length; at < end; ) {
      int taken = Math.min(end - at, message.length - filled);
      System.arraycopy(text, at, message, filled, taken);
      at += taken;
      filled += taken;
      if (filled == message.length) {
        filled = 0;
        check();
      }
    }
  }

  private void check() {
    long number = digits(1, Load.NUMBER_END);
    long due = digits(Load.NUMBER_END + 1, Load.DUE_END);
    int words = message.length - Load.DUE_END;
    if (number < 0
        || due < 0
        || (message[0] != Load.MESSAGE && message[0] != Load.END)
        || !Arrays.equals(message, Load.DUE_END, message.length, FILLER, 0, words)) {
      fail(new IllegalStateException("A message is damaged: " + new String(message)));
    } else if (number < expected) {
      fail(new IllegalStateException("Message %d came after %d.".formatted(number, expected - 1)));
    } else if (message[0] == Load.END) {
      count.complete(new Count(received, number - received, System.nanoTime()));
    } else {
      expected = number + 1;
      received++;
      if (due > 0) {
        latencies.recordValue(Math.max(0, System.nanoTime() / 1000 - due));
      }
    }
  }

  /** Negative if they are not all digits. */
  private long digits(int from, int to) {
    long value = 0;
    for (int i = from; i < to; i++) {
      if (message[i] < '0' || message[i] > '9') {
        return -1;
      }
      value = value * 10 + message[i] - '0';
    }
    return value;
  }
}
