package dev.drover.launcher.chat.text;

import java.util.ArrayList;
import java.util.List;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;

/** Lays styled text out in rows. */
public final class Rows {
  private Rows() {}

  public static AttributedString styled(Style style, String text) {
    return AttributedString.fromAnsi(style.paint(text));
  }

  /** The row with its escape sequences. JLine's own would put ASCII for the lines of a drawing. */
  public static String ansi(AttributedString row) {
    StringBuilder ansi = new StringBuilder();
    String text = row.toString();
    for (int start = 0; start < text.length(); ) {
      int end = row.runLimit(start);
      String codes = row.styleAt(start).toAnsi();
      String run = text.substring(start, end);
      ansi.append(codes.isBlank() ? run : "\033[" + codes + "m" + run + "\033[0m");
      start = end;
    }
    return ansi.toString();
  }

  /**
   * Breaks a line at spaces, and keeps its indent on every row. A word that is too long for a row,
   * such as an address, stays whole: the terminal breaks it, and it can still be copied.
   */
  public static List<AttributedString> wrap(AttributedString line, int width) {
    String text = line.toString();
    int indent = Math.min(text.length() - text.stripLeading().length(), width / 2);
    List<AttributedString> rows = new ArrayList<>();
    int start = 0;
    int end = 0;
    int columns = 0;
    while (end < text.length()) {
      int word = end;
      while (word < text.length() && text.charAt(word) == ' ') {
        word++;
      }
      int space = text.indexOf(' ', word);
      int next = space < 0 ? text.length() : space;
      int wordColumns = line.subSequence(word, next).columnLength();
      if (end > start && next > word && columns + word - end + wordColumns > width) {
        rows.add(indented(rows.isEmpty() ? 0 : indent, line.subSequence(start, end)));
        start = word;
        columns = indent + wordColumns;
      } else {
        columns += word - end + wordColumns;
      }
      end = next;
    }
    rows.add(indented(rows.isEmpty() ? 0 : indent, line.subSequence(start, end)));
    return rows;
  }

  /** The lines of a text, each wrapped. */
  static List<AttributedString> wrapLines(AttributedString text, int width) {
    List<AttributedString> rows = new ArrayList<>();
    String plain = text.toString();
    for (int start = 0; start < plain.length(); ) {
      int newline = plain.indexOf('\n', start);
      int end = newline < 0 ? plain.length() : newline;
      rows.addAll(wrap(text.subSequence(start, end), width));
      start = end + 1;
    }
    return rows;
  }

  /** Puts one mark before the first row, and another before the rest. */
  static List<AttributedString> marked(
      AttributedString first, AttributedString rest, List<AttributedString> rows) {
    List<AttributedString> marked = new ArrayList<>();
    for (AttributedString row : rows.isEmpty() ? List.of(AttributedString.EMPTY) : rows) {
      marked.add(
          AttributedString.join(AttributedString.EMPTY, marked.isEmpty() ? first : rest, row));
    }
    return marked;
  }

  private static AttributedString indented(int spaces, AttributedString row) {
    return new AttributedStringBuilder()
        .append(" ".repeat(spaces))
        .append(row)
        .toAttributedString();
  }
}
