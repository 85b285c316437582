package dev.drover.model.event;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks through bytes eight at a time, as every byte that an agent prints is looked at here. */
final class ByteScan {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ByteScan() {}

  /** Whether any byte is below the space, as LF and CR are. */
  static boolean hasControl(byte[] bytes) {
    long found = 0;
    int at = 0;
    for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
      found |= below((long) WORDS.get(bytes, at), ' ');
    }
    return ((found | below(rest(bytes, at), ' ')) & HIGH_BITS) != 0;
  }

  /**
   * Whether the bytes are ASCII that JSON does not escape. A question mark does not count, since
   * the JDK puts one in place of what it cannot encode.
   */
  static boolean isPlain(byte[] bytes) {
    long found = 0;
    int at = 0;
    for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
      found |= special((long) WORDS.get(bytes, at));
    }
    return ((found | special(rest(bytes, at))) & HIGH_BITS) == 0;
  }

  private static long special(long word) {
    return word | below(word, ' ') | equal(word, '"') | equal(word, '\\') | equal(word, '?');
  }

  /** Has a high bit set in some byte exactly if a byte of the word is below the limit. */
  private static long below(long word, int limit) {
    return (word - ONES * limit) & ~word;
  }

  private static long equal(long word, char wanted) {
    return below(word ^ (ONES * wanted), 1);
  }

  /** The last bytes, which fill no word, with spaces beside them. */
  private static long rest(byte[] bytes, int from) {
    long word = ONES * ' ';
    for (int at = from; at < bytes.length; at++) {
      word = (word << Byte.SIZE) | Byte.toUnsignedLong(bytes[at]);
    }
    return word;
  }
}
