package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.event.Budget;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The limits of a budget. */
public final class BudgetOptions {
  @Option(
      names = "--max-tokens",
      paramLabel = "N",
      description = "Interrupt once this many tokens have been used in all.")
  private @Nullable Long tokens;

  @Option(
      names = "--max-cost",
      paramLabel = "USD",
      description =
          "Interrupt once this many US dollars have been spent in all. It needs a --model that has a price.")
  private @Nullable Double cost;

  @Option(
      names = "--max-time",
      paramLabel = "TIME",
      description = "Interrupt once the agent has worked this long in all, such as 30m.")
  private @Nullable Duration time;

  /** That budget with the limits that are given, or null if none is. */
  public @Nullable Budget over(Budget before) {
    if (tokens == null && cost == null && time == null) {
      return null;
    }
    try {
      return new Budget(
          tokens != null ? tokens : before.tokens(),
          cost != null ? cost : before.costUsd(),
          time != null ? time : before.time());
    } catch (IllegalArgumentException e) {
      throw new UsageException("In a budget, " + e.getMessage() + ".");
    }
  }
}
