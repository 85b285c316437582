package dev.drover.launcher.chat.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Gives each line of a unified diff its style. */
public final class DiffColours {
  private static final Pattern FILE_HEADER = Pattern.compile("diff |--- |\\+\\+\\+ ");

  /** Within a hunk, a line such as {@code --- a} is a removed one, and no header. */
  private boolean inHunk;

  /** A patch of several files, or bare hunks. */
  public static List<StyledLine> of(String diff) {
    DiffColours colours = new DiffColours();
    return linesOf(diff).stream().map(line -> new StyledLine(colours.next(line), line)).toList();
  }

  /** A request for approval, in which the hunks are indented by two spaces. */
  public static List<StyledLine> ofRequest(String request) {
    DiffColours colours = new DiffColours();
    List<StyledLine> lines = new ArrayList<>();
    for (String line : linesOf(request)) {
      Style style = colours.next(line.startsWith("  ") ? line.substring(2) : "?");
      lines.add(new StyledLine(colours.inHunk ? style : Style.WARNING, line));
    }
    return lines;
  }

  /** The style of the line that follows those so far. */
  Style next(String line) {
    char sign = line.isEmpty() ? ' ' : line.charAt(0);
    inHunk = line.startsWith("@@") || (inHunk && " +-\\".indexOf(sign) >= 0);
    if (!inHunk && FILE_HEADER.matcher(line).lookingAt()) {
      return Style.BOLD;
    }
    return switch (sign) {
      case '@' -> Style.ACCENT;
      case '+' -> Style.GOOD;
      case '-' -> Style.BAD;
      case ' ' -> Style.PLAIN;
      default -> Style.DIM;
    };
  }

  /** A lone carriage return ends no line, or a file's text could pose as a line of the diff. */
  private static List<String> linesOf(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split("\r?\n"));
  }
}
