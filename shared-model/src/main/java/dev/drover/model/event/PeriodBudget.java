package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * The most that may be spent in each day or month. It has a cost, tokens or both.
 *
 * @param costUsd the cost in US dollars
 * @param tokens tokens of every kind, including cached tokens
 * @param timezone where the day or the month begins, such as {@code Europe/Berlin}; by default UTC
 */
public record PeriodBudget(
    @Nullable Double costUsd, @Nullable Long tokens, Per per, @Nullable String timezone) {
  /** How often the count begins again. */
  public enum Per {
    DAY,
    MONTH
  }

  public static PeriodBudget ofCost(double costUsd, Per per) {
    return new PeriodBudget(costUsd, null, per, null);
  }

  public static PeriodBudget ofTokens(long tokens, Per per) {
    return new PeriodBudget(null, tokens, per, null);
  }

  public PeriodBudget in(@Nullable String zone) {
    return new PeriodBudget(costUsd, tokens, per, zone);
  }
}
