package dev.drover.launcher.team;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.Team;
import dev.drover.model.event.PeriodBudget;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A team's two budgets, as flags. */
final class TeamBudgetOptions {
  @Option(
      names = "--max-cost",
      paramLabel = "USD",
      description = "The most dollars that the whole team may spend in a period.")
  private @Nullable Double cost;

  @Option(
      names = "--max-tokens",
      paramLabel = "N",
      description = "The most tokens that the whole team may use in a period.")
  private @Nullable Long tokens;

  @Option(names = "--per", paramLabel = "PERIOD", description = "day, or month (the default).")
  private PeriodBudget.@Nullable Per per;

  @Option(
      names = "--member-max-cost",
      paramLabel = "USD",
      description = "The most dollars that each member may spend in a period.")
  private @Nullable Double memberCost;

  @Option(
      names = "--member-max-tokens",
      paramLabel = "N",
      description = "The most tokens that each member may use in a period.")
  private @Nullable Long memberTokens;

  @Option(
      names = "--member-per",
      paramLabel = "PERIOD",
      description = "day or month (default: as the team's budget, else --per).")
  private PeriodBudget.@Nullable Per memberPer;

  @Option(
      names = "--timezone",
      paramLabel = "ZONE",
      description = "Where days and months begin, such as Europe/Berlin (default: UTC).")
  private @Nullable String timezone;

  /** The team with the limits that are given in place of its own. */
  Team over(Team team) {
    PeriodBudget unlimited = new PeriodBudget(null, null, PeriodBudget.Per.MONTH, null);
    PeriodBudget model =
        requireNonNullElse(team.budget(), requireNonNullElse(team.memberBudget(), unlimited));
    PeriodBudget budget =
        merge(requireNonNullElse(team.budget(), unlimited.in(model.timezone())), cost, tokens, per);
    PeriodBudget each =
        merge(
            requireNonNullElse(
                team.memberBudget(),
                new PeriodBudget(
                    null, null, requireNonNullElse(budget, model).per(), model.timezone())),
            memberCost,
            memberTokens,
            memberPer == null && budget == null ? per : memberPer);
    if ((each == null && memberPer != null)
        || (each == null && budget == null && (per != null || timezone != null))) {
      throw new UsageException(
          "A period or a time zone needs a limit, such as --max-cost or --member-max-cost.");
    }
    return team.withBudget(budget).withMemberBudget(each);
  }

  private @Nullable PeriodBudget merge(
      PeriodBudget old,
      @Nullable Double dollars,
      @Nullable Long count,
      PeriodBudget.@Nullable Per period) {
    PeriodBudget merged =
        new PeriodBudget(
            dollars != null ? dollars : old.costUsd(),
            count != null ? count : old.tokens(),
            requireNonNullElse(period, old.per()),
            timezone != null ? timezone : old.timezone());
    return merged.costUsd() == null && merged.tokens() == null ? null : merged;
  }
}
