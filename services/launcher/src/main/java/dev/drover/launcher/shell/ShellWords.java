package dev.drover.launcher.shell;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Turns the words of a command line into a command for {@code sh}. */
public final class ShellWords {
  private ShellWords() {}

  /** A single word is a script, and stays as it is. Several each reach the program unchanged. */
  public static String command(List<String> words) {
    return words.size() == 1
        ? words.get(0)
        : words.stream().map(ShellWords::quoted).collect(joining(" "));
  }

  /** A {@code NAME=} stays outside the quotes, so {@code CI=1 make} sets a variable. */
  private static String quoted(String word) {
    if (word.matches("[\\w.,:/@%+=-]+")) {
      return word;
    }
    int value = word.matches("(?s)\\w+=.*") ? word.indexOf('=') + 1 : 0;
    return word.substring(0, value) + "'" + word.substring(value).replace("'", "'\\''") + "'";
  }
}
