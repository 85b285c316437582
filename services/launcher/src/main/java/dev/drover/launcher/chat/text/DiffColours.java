package dev.drover.launcher.chat.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each line of a unified diff its style. */
public final class DiffColours {
  private static final Pattern FILE_HEADER = Pattern.compile("diff |--- |\\+\\+\\+ ");

  /** Git's quoting of a backslash, or of bytes past ASCII. */
  private static final Pattern QUOTED = Pattern.compile("\\\\\\\\|((?:\\\\[23][0-7]{2})++)");

  /** Within a hunk, a line such as {@code --- a} is a removed one, and no header. */
  private boolean inHunk;

  /** A patch of several files, or bare hunks. */
  public static List<StyledLine> of(String diff) {
    DiffColours colours = new DiffColours();
    List<StyledLine> lines = new ArrayList<>();
    for (String line : linesOf(diff)) {
      Style style = colours.next(line);
      lines.add(new StyledLine(style, colours.inHunk ? line : withReadableNames(line)));
    }
    return lines;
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

  /** A name that is not UTF-8 stays in octal. */
  private static String withReadableNames(String header) {
    return QUOTED
        .matcher(header)
        .replaceAll(
            quoted -> {
              String name =
                  new String(quoted.group().translateEscapes().getBytes(ISO_8859_1), UTF_8);
              return Matcher.quoteReplacement(
                  quoted.group(1) == null || name.contains("\uFFFD") ? quoted.group() : name);
            });
  }

  /** A lone carriage return ends no line, or a file's text could pose as a line of the diff. */
  private static List<String> linesOf(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split("\r?\n"));
  }
}
