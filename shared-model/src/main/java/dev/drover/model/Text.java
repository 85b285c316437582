package dev.drover.model;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Small operations on text that came from a user or an agent. */
public final class Text {
  /** Terminal escape sequences: CSI (colours, cursor moves) and OSC (titles, links, clipboard). */
  public static final Pattern ESCAPE =
      Pattern.compile("\\x1b\\[[0-?]*+[ -/]*+[@-~]|\\x1b\\][^\\x07\\x1b]*+(?:\\x07|\\x1b\\\\)");

  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\\n\\t]]");
  private static final Pattern COLOUR = Pattern.compile("\\x1b\\[[0-9;]*+m");

  private static final Pattern SECRET_NAME =
      Pattern.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|JAAS", Pattern.CASE_INSENSITIVE);

  private Text() {}

  /** At most {@code length} chars, with an ellipsis if any were cut. Never splits a character. */
  public static String abbreviate(String text, int length) {
    if (text.length() <= length) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(length - 2)) ? length - 2 : length - 1;
    return text.substring(0, end) + "…";
  }

  /** At most the last {@code length} chars. Never splits a character. */
  public static String tail(String text, int length) {
    int start = Math.max(0, text.length() - length);
    return text.substring(
        start > 0 && length > 0 && Character.isLowSurrogate(text.charAt(start))
            ? start + 1
            : start);
  }

  /**
   * Makes text safe for a terminal. Colours are dropped; any other control character becomes a
   * visible symbol, so that nothing can hide, move or rewrite what is on the screen.
   */
  public static String printable(String text) {
    return CONTROL
        .matcher(COLOUR.matcher(text).replaceAll("").replace("\r\n", "\n"))
        .replaceAll(found -> symbolFor(found.group().charAt(0)));
  }

  /** Printable, on one line, and at most {@code length} chars. */
  public static String oneLine(String text, int length) {
    String head = abbreviate(text.strip(), 4 * length);
    return abbreviate(printable(head).replaceAll("\\s+", " "), length);
  }

  /** The candidate that needs the fewest edits to become {@code word}, if it is a likely slip. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    String typed = abbreviate(word, 64).toLowerCase(Locale.ROOT);
    ToIntFunction<String> edits = name -> distance(typed, name.toLowerCase(Locale.ROOT));
    return candidates.stream()
        .min(Comparator.comparingInt(edits))
        .filter(name -> edits.applyAsInt(name) <= Math.max(2, name.length() / 3));
  }

  /** Whether a variable of this name is likely to hold a secret. */
  public static boolean namesASecret(String variable) {
    return SECRET_NAME.matcher(variable).find();
  }

  private static String symbolFor(char control) {
    return String.valueOf(control < ' ' ? (char) ('␀' + control) : '�');
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
