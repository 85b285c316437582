package dev.drover.platform.diff;

import java.util.regex.Pattern;

/** The full id of a commit or another git object, in SHA-1 or SHA-256. */
public final class ObjectIds {
  /** A regular expression with no capturing group. */
  public static final String FULL = "(?:[0-9a-f]{40}|[0-9a-f]{64})";

  private static final Pattern PATTERN = Pattern.compile(FULL);

  private ObjectIds() {}

  public static boolean isFull(String text) {
    return PATTERN.matcher(text).matches();
  }
}
