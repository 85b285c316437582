package dev.drover.load.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;

/** The table in Markdown, and the plots beside it. Each row is on disk as soon as it is known. */
public final class Report {
  private final Path directory;
  private final StringBuilder text = new StringBuilder();

  public Report(Path directory, String machine) throws IOException {
    this.directory = Files.createDirectories(directory);
    add(machine + "\n\n| Work | Drover | Beside it | Target | Met |\n|---|---|---|---|---|");
  }

  public void row(String work, String drover, String beside, String target, boolean met) {
    row(work, drover, beside, target, met ? "yes" : "**no**");
  }

  /** A figure that has no target. */
  public void row(String work, String drover, String beside) {
    row(work, drover, beside, "", "");
  }

  public void plot(String name, JFreeChart chart) {
    try {
      ChartUtils.saveChartAsPNG(directory.resolve(name + ".png").toFile(), chart, 900, 480);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void row(String... cells) {
    add("| " + String.join(" | ", cells) + " |");
  }

  private void add(String lines) {
    System.out.println(lines);
    try {
      Files.writeString(directory.resolve("table.md"), text.append(lines).append('\n'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
