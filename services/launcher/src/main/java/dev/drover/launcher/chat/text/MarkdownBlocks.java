package dev.drover.launcher.chat.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.Document;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.ListBlock;
import org.commonmark.node.ListItem;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.Paragraph;
import org.commonmark.node.SourceSpan;
import org.commonmark.node.ThematicBreak;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;

/**
 * Some lines of Markdown, as rows. Blank lines and a list's numbers stay as they were written, so a
 * block looks the same whether or not those before it are read with it.
 */
final class MarkdownBlocks {
  private static final int MAX_NESTING = 20;
  private static final int NARROWEST = 10;
  private static final Pattern OUTER_BARS = Pattern.compile("^\\||\\|$");
  private static final Pattern BAR = Pattern.compile("(?<!\\\\)\\|");
  private static final Parser PARSER =
      Parser.builder()
          .extensions(List.of(TablesExtension.create()))
          .includeSourceSpans(IncludeSourceSpans.BLOCKS)
          .maxOpenBlockParsers(MAX_NESTING)
          .maxInlineNesting(MAX_NESTING)
          .build();

  private final List<String> lines;
  private final Node document;

  /** The lines must be printable. */
  MarkdownBlocks(List<String> lines) {
    this.lines = List.copyOf(lines);
    document = PARSER.parse(lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
  }

  /** {@code begun}: rows have come before these. {@code gap}: and after them, a blank line. */
  List<AttributedString> rows(int width, boolean begun, boolean gap) {
    return rowsWithin(document, width, begun, gap);
  }

  /** How many of the first lines will look the same whatever follows. */
  int settledLines() {
    Node last = document.getLastChild();
    if (last == null
        || last instanceof FencedCodeBlock
        || last instanceof Heading
        || (endsWithGap() && (last instanceof Paragraph || last instanceof TableBlock))) {
      return lines.size();
    }
    return firstLineOf(last instanceof ListBlock ? last.getLastChild() : last);
  }

  /** The line that began a block of code which is still open, or no line. */
  List<String> openFence() {
    return document.getLastChild() instanceof FencedCodeBlock code
            && code.getClosingFenceLength() == null
        ? List.of(lines.get(firstLineOf(code)))
        : List.of();
  }

  /** Whether a blank line has come since the last row. */
  boolean endsWithGap() {
    for (Node block = document.getLastChild();
        block instanceof FencedCodeBlock code && code.getLiteral().isEmpty();
        block = block.getPrevious()) {
      if (followsGap(block)) {
        return true;
      }
    }
    return !lines.isEmpty() && lines.get(lines.size() - 1).isBlank() && openFence().isEmpty();
  }

  static List<Node> childrenOf(Node parent) {
    return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext).toList();
  }

  private List<AttributedString> rowsWithin(Node parent, int width) {
    return rowsWithin(parent, width, false, false);
  }

  private List<AttributedString> rowsWithin(
      Node parent, int width, boolean begun, boolean gapBefore) {
    List<AttributedString> rows = new ArrayList<>();
    boolean gap = gapBefore;
    for (Node block : childrenOf(parent)) {
      gap |= followsGap(block);
      List<AttributedString> own = rowsOf(block, Math.max(NARROWEST, width));
      if (gap && (begun || !rows.isEmpty()) && !own.isEmpty()) {
        rows.add(AttributedString.EMPTY);
      }
      gap &= own.isEmpty();
      rows.addAll(own);
    }
    return rows;
  }

  private List<AttributedString> rowsOf(Node block, int width) {
    if (block instanceof Paragraph) {
      return Rows.wrapLines(InlineMarkdown.of(block, AttributedStyle.DEFAULT), width);
    } else if (block instanceof Heading) {
      return Rows.wrapLines(
          InlineMarkdown.of(block, AttributedStyle.BOLD.foreground(AttributedStyle.MAGENTA)),
          width);
    } else if (block instanceof ListBlock) {
      return rowsWithin(block, width);
    } else if (block instanceof ListItem) {
      String mark = block.getParent() instanceof OrderedList ? numberOf(block) + " " : "• ";
      return Rows.marked(
          new AttributedString(mark),
          new AttributedString(" ".repeat(mark.length())),
          rowsWithin(block, width - mark.length()));
    } else if (block instanceof BlockQuote) {
      AttributedString bar = Rows.styled(Style.DIM, "│ ");
      return Rows.marked(bar, bar, rowsWithin(block, width - bar.length()));
    } else if (block instanceof FencedCodeBlock code) {
      return rowsOfCode(code);
    } else if (block instanceof TableBlock table && hasEveryCell(table)) {
      return new MarkdownTable(table).rows(width);
    } else if (block instanceof ThematicBreak) {
      return List.of(Rows.styled(Style.DIM, "─".repeat(width)));
    }
    // Indented code, HTML, the definitions of links, and a table that is out of shape.
    return block.getSourceSpans().stream()
        .map(span -> new AttributedString(sourceOf(span)))
        .toList();
  }

  /** With no margin and no break of ours, so that it can be copied. */
  private static List<AttributedString> rowsOfCode(FencedCodeBlock code) {
    boolean isDiff = "diff".equals(code.getInfo()) || "patch".equals(code.getInfo());
    return code.getLiteral()
        .lines()
        .map(line -> Rows.styled(isDiff ? new DiffColours().next(line) : Style.ACCENT, line))
        .toList();
  }

  private boolean followsGap(Node block) {
    int line = firstLineOf(block);
    if (line == 0) {
      return false;
    }
    String before = lines.get(line - 1);
    return (block.getParent() instanceof Document ? before : before.replace('>', ' ')).isBlank();
  }

  /** The parser drops the cells that the header has no column for. */
  private boolean hasEveryCell(TableBlock table) {
    int columns = childrenOf(table.getFirstChild().getFirstChild()).size();
    return table.getSourceSpans().stream()
        .map(span -> OUTER_BARS.matcher(sourceOf(span).strip()).replaceAll(""))
        .allMatch(row -> BAR.split(row, -1).length <= columns);
  }

  private String numberOf(Node item) {
    return sourceOf(item.getSourceSpans().get(0)).strip().split("\\s", 2)[0];
  }

  private String sourceOf(SourceSpan span) {
    return lines.get(span.getLineIndex()).substring(span.getColumnIndex());
  }

  private static int firstLineOf(Node block) {
    List<SourceSpan> spans = block.getSourceSpans();
    return spans.isEmpty() ? 0 : spans.get(0).getLineIndex();
  }
}
