package dev.drover.launcher.commands;

import dev.drover.model.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows of text in aligned columns. */
public final class Table {
  private static final int MAX_CELL_CHARS = 200;

  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    rows.add(List.of(headings));
  }

  public void add(@Nullable Object... cells) {
    rows.add(
        Arrays.stream(cells)
            .map(cell -> Text.oneLine(Objects.toString(cell, "-"), MAX_CELL_CHARS))
            .toList());
  }

  public void print() {
    lines().forEach(System.out::println);
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0))
            .toArray();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(row.get(column))
            .append(" ".repeat(widths[column] - row.get(column).length() + 2));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}
