package dev.drover.launcher.reference;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One generated page, written from top to bottom, with a table of contents of its sections. */
final class Markdown {
  private static final Pattern KEPT_OR_SPECIAL =
      Pattern.compile(
          "(`[^`]+`|\\[[^\\]]+]\\([\\w./#-]+\\))|[\\\\`*\\[\\]<&~$]|(?<!\\w)_|_(?!\\w)");

  private final StringBuilder head = new StringBuilder();
  private final StringBuilder contents = new StringBuilder();
  private final StringBuilder body = new StringBuilder();
  private final Set<String> anchors = new HashSet<>();

  Markdown(String title, String source, String introduction) {
    head.append(
            "<!-- .ci/generate writes this page from %s. Do not edit it. -->\n\n".formatted(source))
        .append("# %s\n\n%s\n\n".formatted(title, introduction.strip()));
  }

  /** Starts a section, which the table of contents lists. */
  void section(String title) {
    contents.append("- ").append(link(title, title)).append('\n');
    heading("##", title);
  }

  void entry(String title) {
    heading("###", title);
  }

  /** Adds a paragraph or another block, unless it is empty. */
  void text(String markdown) {
    if (!markdown.isBlank()) {
      body.append(markdown.strip()).append("\n\n");
    }
  }

  /** Adds a table, unless it has no rows. */
  void table(List<String> header, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      text(
          row(header)
              + "|---".repeat(header.size())
              + "|\n"
              + rows.stream().map(Markdown::row).collect(Collectors.joining()));
    }
  }

  /** Escapes what GitHub would take for markup, apart from code spans and relative links. */
  static String prose(String text) {
    return KEPT_OR_SPECIAL
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement((found.group(1) == null ? "\\" : "") + found.group()));
  }

  static String code(Object text) {
    return "`" + text + "`";
  }

  /** A link to a heading of the same page. */
  static String link(String label, String heading) {
    return "[" + label + "](" + anchor(heading) + ")";
  }

  /** The fragment that GitHub gives a heading. */
  static String anchor(String heading) {
    return "#" + heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  private void heading(String level, String title) {
    // GitHub would number a second one, and its links would then depend on the page's order.
    if (!anchors.add(anchor(title))) {
      throw new IllegalArgumentException("Two headings have the anchor " + anchor(title));
    }
    text(level + " " + title);
  }

  private static String row(List<String> cells) {
    return cells.stream()
        .map(cell -> cell.replace("|", "\\|").replaceAll("\\s+", " ").strip())
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  @Override
  public String toString() {
    return head + contents.toString() + "\n" + body.toString().stripTrailing() + "\n";
  }
}
