package dev.drover.worker.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Masks the secrets in bytes that come in pieces, and keeps their number. One thread at a time may
 * use it.
 */
public final class StreamMask {
  /** So that the echo of a key is seldom held back. */
  private static final int SHORTEST_HELD = 4;

  private final Supplier<Secrets> known;

  /** The end of what has come, unmasked, in Latin-1: enough to finish any secret. */
  private String recent = "";

  private byte[] held = new byte[0];

  public StreamMask(Supplier<Secrets> known) {
    this.known = known;
  }

  /** What may be shown now. An end that may begin a secret is held back. */
  public byte[] pass(byte[] bytes) {
    Secrets secrets = known.get();
    if (secrets.isEmpty()) {
      return bytes;
    }
    String text = recent + new String(bytes, ISO_8859_1);
    byte[] masked = secrets.mask(text.getBytes(ISO_8859_1));
    int from = recent.length() - held.length;
    // What is held may have been masked already, as the end of a secret that is no longer in view.
    for (int i = 0; i < held.length; i++) {
      if (held[i] != (byte) text.charAt(from + i)) {
        masked[from + i] = held[i];
      }
    }
    int unfinished = secrets.unfinished(text);
    int to = Math.max(from, text.length() - (unfinished < SHORTEST_HELD ? 0 : unfinished));
    held = Arrays.copyOfRange(masked, to, masked.length);
    recent = text.substring(text.length() - Math.max(unfinished, held.length));
    return Arrays.copyOfRange(masked, from, to);
  }

  public boolean isHolding() {
    return held.length > 0;
  }

  /** Gives up what is held. If a secret does follow, the rest of it is still masked. */
  public byte[] flush() {
    byte[] rest = held;
    held = new byte[0];
    return rest;
  }
}
