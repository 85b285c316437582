package dev.drover.launcher.commands;

import java.util.regex.Pattern;

/** Makes JSON and CSV safe for a terminal, which is where stdout may go whatever stdin is. */
public final class ControlEscapes {
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\\r\\n\\t]]|\\r(?!\\n)");

  private ControlEscapes() {}

  /** Writes each control character as JSON would. So JSON keeps its value, and CSV its cells. */
  public static String in(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }
}
