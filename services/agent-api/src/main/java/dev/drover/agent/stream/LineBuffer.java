package dev.drover.agent.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Decodes only bytes that an LF has ended, so that a character cut by a read stays whole and no
 * other separator ends a line. Invalid UTF-8 becomes U+FFFD.
 */
final class LineBuffer {
  private static final byte[] EMPTY = {};

  private byte[] held = EMPTY;
  private int length;

  /** Passes on each line that the chunk completes, without its LF or CRLF, and holds the rest. */
  void split(byte[] chunk, Consumer<String> lines) {
    int end = chunk.length;
    while (end > 0 && chunk[end - 1] != '\n') {
      end--;
    }
    int start = 0;
    if (end > 0 && length > 0) {
      while (chunk[start] != '\n') {
        start++;
      }
      hold(chunk, 0, start++);
      String completed = new String(held, 0, held[length - 1] == '\r' ? length - 1 : length, UTF_8);
      clear();
      lines.accept(completed);
    }
    // The JDK decodes and searches with vector instructions, so a whole chunk at once is fastest.
    splitWhole(new String(chunk, start, end - start, UTF_8), lines);
    hold(chunk, end, chunk.length);
  }

  /** The bytes of the unfinished line. */
  int length() {
    return length;
  }

  /** The beginning of the unfinished line. */
  String peek(int bytes) {
    return new String(held, 0, Math.min(bytes, length), UTF_8);
  }

  /** Takes the unfinished line, except for half a character or what may be half a CRLF. */
  String takeSettled() {
    return take(length - unsettledBytes());
  }

  String takeAll() {
    return take(length);
  }

  void clear() {
    held = EMPTY;
    length = 0;
  }

  private String take(int bytes) {
    String text = new String(held, 0, bytes, UTF_8);
    held = Arrays.copyOfRange(held, bytes, length);
    length = held.length;
    return text;
  }

  private int unsettledBytes() {
    if (length > 0 && held[length - 1] == '\r') {
      return 1;
    }
    for (int back = 1; back <= Math.min(3, length); back++) {
      // A character's first byte has as many leading ones as the character has bytes.
      int leadingOnes = Integer.numberOfLeadingZeros(~held[length - back] << 24);
      if (leadingOnes != 1) {
        return leadingOnes > back ? back : 0;
      }
    }
    return 0;
  }

  private void hold(byte[] chunk, int from, int to) {
    int needed = length + to - from;
    if (needed > held.length) {
      held = Arrays.copyOf(held, Math.max(needed, held.length + held.length / 2));
    }
    System.arraycopy(chunk, from, held, length, to - from);
    length = needed;
  }

  /** The text is empty, or ends in an LF. */
  private static void splitWhole(String text, Consumer<String> lines) {
    for (int start = 0; start < text.length(); ) {
      int end = text.indexOf('\n', start);
      lines.accept(
          text.substring(start, end > start && text.charAt(end - 1) == '\r' ? end - 1 : end));
      start = end + 1;
    }
  }
}
