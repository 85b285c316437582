package dev.drover.load.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** One figure from several runs, least first. */
public record Samples(List<Double> values) {
  public Samples {
    values = values.stream().sorted().toList();
  }

  public static <T> Samples of(Collection<T> runs, ToDoubleFunction<T> figure) {
    return new Samples(runs.stream().map(figure::applyAsDouble).toList());
  }

  public static Samples take(int runs, DoubleSupplier run) {
    return new Samples(DoubleStream.generate(run).limit(runs).boxed().toList());
  }

  /** To three significant digits, which is more than any of these runs agree on. */
  public static String format(double value) {
    NumberFormat format = NumberFormat.getInstance(Locale.US);
    format.setMaximumFractionDigits(3);
    return format.format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  public static String formatBytes(long bytes) {
    List<String> units = List.of(" B", " kB", " MB", " GB");
    int unit = Math.min(units.size() - 1, (String.valueOf(Math.abs(bytes)).length() - 1) / 3);
    return format(bytes / Math.pow(1000, unit)) + units.get(unit);
  }

  public double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  public double least() {
    return values.get(0);
  }

  public double most() {
    return values.get(values.size() - 1);
  }

  /** The median, with the least and the most. */
  public String in(String unit) {
    return "%s%s (%s–%s)".formatted(format(median()), unit, format(least()), format(most()));
  }
}
