package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.model.usage.Totals;
import java.util.List;
import java.util.Map;

/**
 * What sessions have spent.
 *
 * @param groups the costliest first
 * @param more there are more groups than were asked for. The total includes them.
 */
public record UsageReport(List<Group> groups, Totals total, boolean more) {
  /**
   * The turns that have the same value for everything in {@code groupBy}.
   *
   * @param key those values, by name. A name is missing if these turns have no value for it.
   */
  public record Group(Map<String, String> key, @JsonUnwrapped Totals totals) {}
}
