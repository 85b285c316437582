package dev.drover.launcher.local;

import java.util.List;
import java.util.stream.Collectors;

/** Writes words as a POSIX shell reads them. */
public final class ShellWords {
  private ShellWords() {}

  public static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  /** With quotes only where they are needed. */
  public static String line(List<String> words) {
    return words.stream()
        .map(word -> word.matches("[\\w./:@+-]+") ? word : quoted(word))
        .collect(Collectors.joining(" "));
  }
}
