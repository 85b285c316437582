package dev.drover.launcher.team;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.api.TeamView;
import dev.drover.model.event.PeriodBudget;
import dev.drover.model.event.Remarks;
import dev.drover.model.internal.Dollars;
import java.time.ZoneId;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says a team's limits in words. */
final class TeamText {
  private TeamText() {}

  static String budget(@Nullable PeriodBudget budget) {
    if (budget == null) {
      return "-";
    }
    return Stream.concat(
                Stream.ofNullable(budget.costUsd()).map(Dollars::format),
                Stream.ofNullable(budget.tokens()).map(tokens -> count(tokens) + " tokens"))
            .collect(Collectors.joining(" or "))
        + (budget.per() == PeriodBudget.Per.DAY ? " a day" : " a month")
        + (budget.timezone() == null ? "" : " (" + budget.timezone() + ")");
  }

  static String requirements(@Nullable Requirements required) {
    if (required == null) {
      return "-";
    }
    return Stream.of(
            required.policy() == null ? "" : "policy " + required.policy(),
            required.sandbox() == null ? "" : "sandbox " + required.sandbox(),
            required.agents().isEmpty() ? "" : "agent " + String.join(" or ", required.agents()),
            required.ownCredentials() ? "own credentials" : "")
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static void print(TeamView view) {
    Team team = view.team();
    line("Team", team.id() + (view.callersDefault() ? " (pays for your sessions by default)" : ""));
    line("Members", team.members().isEmpty() ? "-" : String.join(", ", team.members()));
    line("Budget", budget(team.budget()));
    line("Each member", budget(team.memberBudget()));
    line("Requires", requirements(team.require()));
    if (!view.spending().isEmpty()) {
      System.out.println();
      Table table = new Table("SPENT BY", "COST", "TOKENS", "USED", "BEGINS AGAIN");
      view.spending()
          .forEach(
              use ->
                  table.add(
                      requireNonNullElse(use.user(), "the team"),
                      Dollars.format(use.costUsd()),
                      count(use.tokens()),
                      use.percent() + "%",
                      Remarks.time(use.resetsAt(), ZoneId.systemDefault())));
      table.print();
    }
    view.warnings().forEach(warning -> System.err.println(Text.printable("Warning: " + warning)));
  }

  private static void line(String name, String value) {
    System.out.printf("%-12s %s%n", name, Text.oneLine(value, 100_000));
  }
}
