package dev.drover.launcher.automation;

import dev.drover.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Names and values in two columns. A value cannot leave its line, or steer a terminal. */
final class Fields {
  private static final int MAX_CHARS = 10_000;

  private final List<String> lines = new ArrayList<>();

  /** Leaves out one that has no value. */
  Fields add(String name, @Nullable Object value) {
    if (value != null && !value.toString().isEmpty()) {
      lines.add("%-13s %s".formatted(name, Text.oneLine(value.toString(), MAX_CHARS)));
    }
    return this;
  }

  /** A line for each value, and the name on the first. */
  Fields addAll(String name, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      add(i == 0 ? name : "", values.get(i));
    }
    return this;
  }

  /** Each line ends. */
  @Override
  public String toString() {
    return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
  }
}
