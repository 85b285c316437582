package dev.drover.launcher.chat.text;

import dev.drover.model.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a piece of text looks in colour. */
public enum Style {
  PLAIN(""),
  DIM("\033[2m"),
  BOLD("\033[1m"),
  GOOD("\033[32m"),
  BAD("\033[31m"),
  WARNING("\033[33m"),
  ACCENT("\033[36m");

  private static final Pattern LINE = Pattern.compile("[^\n]+");

  private final String escape;

  Style(String escape) {
    this.escape = escape;
  }

  /** The text, made printable, with each of its lines in this style. */
  public String paint(String text) {
    String safe = Text.printable(text);
    return this == PLAIN
        ? safe
        : LINE.matcher(safe)
            .replaceAll(line -> Matcher.quoteReplacement(escape + line.group() + "\033[0m"));
  }
}
