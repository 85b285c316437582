package dev.drover.load.stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Plays a load with no agent, as copies of one real event, for the peers that only carry bytes. */
public final class Stencil {
  private final byte[] event;
  private final int start;

  /** The event holds one message. */
  public Stencil(byte[] event) {
    this.event = event.clone();
    this.start = new String(event, ISO_8859_1).indexOf(Load.MESSAGE);
  }

  public int bytes() {
    return event.length;
  }

  /** Blocks until the last message is handed over. Paced as the agent paces: in an open loop. */
  public void play(Load load, Consumer<byte[]> out) {
    long began = System.nanoTime();
    long end = began + load.millis() * 1_000_000;
    long sent = 0;
    for (; sent < load.count(); sent++) {
      long due = load.rate() == 0 ? System.nanoTime() : began + sent * 1_000_000_000 / load.rate();
      if (due >= end) {
        break;
      }
      while (load.rate() != 0 && System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      out.accept(stamp(Load.MESSAGE, sent, load.rate() == 0 ? 0 : due / 1000));
    }
    out.accept(stamp(Load.END, sent, 0));
  }

  private byte[] stamp(char mark, long number, long due) {
    byte[] copy = event.clone();
    copy[start] = (byte) mark;
    write(number, copy, start + 1, start + Load.NUMBER_END);
    write(due, copy, start + Load.NUMBER_END + 1, start + Load.DUE_END);
    return copy;
  }

  private static void write(long value, byte[] into, int from, int to) {
    long rest = value;
    for (int i = to - 1; i >= from; i--, rest /= 10) {
      into[i] = (byte) ('0' + rest % 10);
    }
  }
}
