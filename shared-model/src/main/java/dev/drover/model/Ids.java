package dev.drover.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Makes the 96-bit random and hashed strings that ids are built from. */
public final class Ids {
  private static final int BYTES = 12;
  private static final int MAX_CHARS = 64;

  private Ids() {}

  public static String random() {
    byte[] bytes = new byte[BYTES];
    Entropy.SOURCE.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Hashes the parts so that no two different lists run together into the same input. */
  public static String digest(String... parts) {
    MessageDigest digest = sha256();
    for (String part : parts) {
      digest.update((part.length() + ":" + part).getBytes(UTF_8));
    }
    return HexFormat.of().formatHex(digest.digest(), 0, BYTES);
  }

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /** An agent's id is what users type. */
  public static boolean isAgentId(String id) {
    return id.matches("[a-z0-9][a-z0-9_-]{0,63}");
  }

  /** Asked twice of every event that is read, which is too often for a regular expression. */
  public static boolean isWellFormed(String id) {
    boolean fits = !id.isEmpty() && id.length() <= MAX_CHARS;
    for (int i = 0; fits && i < id.length(); i++) {
      char c = id.charAt(i);
      fits = c < 128 && (Character.isLetterOrDigit(c) || c == '_' || c == '-');
    }
    return fits;
  }

  static void check(String kind, String id) {
    if (!isWellFormed(id)) {
      throw new IllegalArgumentException(
          "a " + kind + " id is 1 to 64 letters, digits, '_' or '-'");
    }
  }

  /** Seeded on first use, so that a program which only reads ids does not pay for it. */
  private static final class Entropy {
    static final SecureRandom SOURCE = new SecureRandom();
  }
}
