package dev.drover.launcher.acp;

import java.util.regex.Pattern;

/** Editors render text as Markdown. */
final class Markdown {
  private static final Pattern BACKTICKS = Pattern.compile("`{3,}+");

  private Markdown() {}

  /** A code block that nothing in the text can end. */
  static String fenced(String text) {
    int longest =
        BACKTICKS.matcher(text).results().mapToInt(run -> run.end() - run.start()).max().orElse(2);
    String fence = "`".repeat(longest + 1);
    return fence + "\n" + text + (text.endsWith("\n") ? "" : "\n") + fence;
  }
}
