package dev.drover.launcher.chat.text;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.node.Node;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/** A table in columns, or, if those do not fit, as a line for each cell. */
final class MarkdownTable {
  private static final int GAP = 2;

  /** The first row is the header. The parser gives every row as many cells as that has. */
  private final List<List<AttributedString>> cells = new ArrayList<>();

  MarkdownTable(TableBlock table) {
    for (Node part : MarkdownBlocks.childrenOf(table)) {
      for (Node row : MarkdownBlocks.childrenOf(part)) {
        AttributedStyle style = cells.isEmpty() ? AttributedStyle.BOLD : AttributedStyle.DEFAULT;
        cells.add(
            MarkdownBlocks.childrenOf(row).stream()
                .map(cell -> InlineMarkdown.of(cell, style))
                .toList());
      }
    }
  }

  List<AttributedString> rows(int width) {
    int[] widths =
        IntStream.range(0, cells.get(0).size())
            .map(
                column ->
                    cells.stream().mapToInt(row -> row.get(column).columnLength()).max().orElse(0))
            .toArray();
    int total = IntStream.of(widths).sum() + GAP * (widths.length - 1);
    if (total > width && cells.size() > 1) {
      return listed(width);
    }
    List<AttributedString> rows = new ArrayList<>();
    cells.forEach(row -> rows.add(aligned(row, widths)));
    rows.add(1, Rows.styled(Style.DIM, "─".repeat(Math.min(total, width))));
    return rows;
  }

  private static AttributedString aligned(List<AttributedString> row, int[] widths) {
    AttributedStringBuilder line = new AttributedStringBuilder().append(row.get(0));
    for (int column = 1; column < widths.length; column++) {
      line.append(" ".repeat(widths[column - 1] - row.get(column - 1).columnLength() + GAP));
      line.append(row.get(column));
    }
    return line.toAttributedString();
  }

  private List<AttributedString> listed(int width) {
    List<AttributedString> rows = new ArrayList<>();
    AttributedString indent = new AttributedString("  ");
    for (List<AttributedString> row : cells.subList(1, cells.size())) {
      List<AttributedString> fields = new ArrayList<>();
      for (int column = 0; column < row.size(); column++) {
        AttributedString field =
            AttributedString.join(
                new AttributedString(": "), cells.get(0).get(column), row.get(column));
        fields.addAll(Rows.wrapLines(field, width - indent.length()));
      }
      rows.addAll(Rows.marked(new AttributedString("• "), indent, fields));
    }
    return rows;
  }
}
