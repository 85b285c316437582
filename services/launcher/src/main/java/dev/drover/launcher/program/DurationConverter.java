package dev.drover.launcher.program;

import dev.drover.model.Durations;
import dev.drover.model.internal.Bounds;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Reads a flag's time. Its refusals go on from the flag's name. Not a lambda: one would keep
 * picocli's interface, which is Java 5, out of the class archive.
 */
public class DurationConverter implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String text) {
    if (text.strip().matches("(?i)0+ ?(ms|s|m|h|d)?")) {
      throw new TypeConversionException("must be above 0. " + insteadOfZero());
    }
    Duration time =
        Durations.parse(text)
            .orElseThrow(
                () ->
                    new TypeConversionException(
                        "must be a whole number with a unit, such as 500ms, 30s, 10m, 2h or 7d."));
    if (time.compareTo(Bounds.LONGEST) > 0) {
      throw new TypeConversionException(
          "must be at most " + Durations.format(Bounds.LONGEST) + ".");
    }
    return time;
  }

  protected String insteadOfZero() {
    return "Give a time such as 30s, or leave the flag out.";
  }
}
