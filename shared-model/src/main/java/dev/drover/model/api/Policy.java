package dev.drover.model.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rules that answer permissions.
 *
 * @param rules the first whose condition holds decides
 * @param otherwise the effect if no rule holds; by default {@code ask}
 */
public record Policy(
    String id, @Nullable String description, List<Rule> rules, @Nullable Effect otherwise) {
  /** What becomes of a call, from the most lenient to the least. */
  public enum Effect {
    ALLOW,
    ASK,
    DENY
  }

  /**
   * One rule.
   *
   * @param name what the log calls it; by default its number
   * @param when a condition in CEL
   * @param message tells the agent why it is denied, or a person why they are asked
   */
  public record Rule(@Nullable String name, String when, Effect then, @Nullable String message) {}

  /**
   * What a policy decides about a call.
   *
   * @param by the rule that decided, as {@code policy:ID/RULE}
   */
  public record Ruling(Effect effect, String by, @Nullable String message) {}

  /**
   * A call to try a policy on.
   *
   * @param kind by default {@code execute} with a command, and otherwise {@code other}
   */
  public record Trial(
      @Nullable String name,
      @Nullable String kind,
      @Nullable String command,
      List<String> paths,
      @Nullable String agent,
      Map<String, String> labels) {
    public static Trial of(String command) {
      return new Trial(null, null, command, List.of(), null, Map.of());
    }
  }
}
