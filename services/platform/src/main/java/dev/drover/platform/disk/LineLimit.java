package dev.drover.platform.disk;

import java.io.IOException;
import java.io.InputStream;

/** How long a line of a conversation's file may be. Whoever parses one holds it in memory. */
public final class LineLimit {
  public static final int MAX_BYTES = 64 << 20;

  private LineLimit() {}

  /** Reads no further than into the first line that is too long. */
  public static boolean isExceededIn(InputStream in) throws IOException {
    byte[] buffer = new byte[1 << 16];
    int length = 0;
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      for (int i = 0; i < count; i++) {
        length = buffer[i] == '\n' ? 0 : length + 1;
        if (length > MAX_BYTES) {
          return true;
        }
      }
    }
    return false;
  }
}
