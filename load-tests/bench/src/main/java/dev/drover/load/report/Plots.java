package dev.drover.load.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.text.DecimalFormat;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.StandardChartTheme;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.plot.CombinedDomainXYPlot;
import org.jfree.chart.plot.DefaultDrawingSupplier;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** The three kinds of plot. Each takes its series in the order of their colours. */
public final class Plots {
  private static final String[] NINES = {"0", "90", "99", "99.9", "99.99"};

  private Plots() {}

  /** A bar for each run of each system. */
  public static JFreeChart runs(String title, List<Map.Entry<String, Samples>> systems) {
    DefaultCategoryDataset bars = new DefaultCategoryDataset();
    for (Map.Entry<String, Samples> system : systems) {
      List<Double> values = system.getValue().values();
      for (int i = 0; i < values.size(); i++) {
        bars.addValue(values.get(i), system.getKey(), String.valueOf(i + 1));
      }
    }
    return styled(ChartFactory.createBarChart(title, "Runs, slowest first", "A second", bars));
  }

  /** Latency by percentile, with the tail stretched out. */
  public static JFreeChart tails(String title, List<Map.Entry<String, Histogram>> systems) {
    XYSeriesCollection curves = new XYSeriesCollection();
    for (Map.Entry<String, Histogram> system : systems) {
      XYSeries curve = new XYSeries(system.getKey());
      for (int step = 1; step <= 50 * (NINES.length - 1); step++) {
        double nines = step / 50.0;
        long micros = system.getValue().getValueAtPercentile(100 - 100 / Math.pow(10, nines));
        curve.add(nines, Math.max(1, micros) / 1000.0);
      }
      curves.addSeries(curve);
    }
    SymbolAxis percentiles = new SymbolAxis("Percentile", NINES);
    percentiles.setGridBandsVisible(false);
    LogAxis millis = new LogAxis("Milliseconds");
    millis.setBase(2);
    millis.setStandardTickUnits(NumberAxis.createIntegerTickUnits());
    millis.setNumberFormatOverride(new DecimalFormat("0.##"));
    return styled(new JFreeChart(title, new XYPlot(curves, percentiles, millis, lines())));
  }

  /** A panel for each series, all from zero, over the same minutes. */
  public static JFreeChart overTime(String title, List<XYSeries> gauges) {
    CombinedDomainXYPlot panels = new CombinedDomainXYPlot(new NumberAxis("Minutes"));
    gauges.forEach(
        gauge ->
            panels.add(new XYPlot(new XYSeriesCollection(gauge), null, new NumberAxis(), lines())));
    return styled(new JFreeChart(title, panels));
  }

  private static XYLineAndShapeRenderer lines() {
    return new XYLineAndShapeRenderer(true, false);
  }

  private static JFreeChart styled(JFreeChart chart) {
    StandardChartTheme theme = new StandardChartTheme("plain");
    theme.setExtraLargeFont(new Font(Font.SANS_SERIF, Font.BOLD, 18));
    theme.setLargeFont(new Font(Font.SANS_SERIF, Font.PLAIN, 14));
    theme.setRegularFont(new Font(Font.SANS_SERIF, Font.PLAIN, 13));
    theme.setPlotBackgroundPaint(Color.WHITE);
    theme.setDomainGridlinePaint(Color.LIGHT_GRAY);
    theme.setRangeGridlinePaint(Color.LIGHT_GRAY);
    theme.setBarPainter(new StandardBarPainter());
    theme.setDrawingSupplier(
        new DefaultDrawingSupplier(
            new Color[] {
              new Color(0x0072B2), new Color(0xE69F00), new Color(0x009E73), new Color(0xCC79A7)
            },
            new Color[] {Color.GRAY},
            new BasicStroke[] {new BasicStroke(2)},
            DefaultDrawingSupplier.DEFAULT_OUTLINE_STROKE_SEQUENCE,
            DefaultDrawingSupplier.DEFAULT_SHAPE_SEQUENCE));
    theme.apply(chart);
    return chart;
  }
}
