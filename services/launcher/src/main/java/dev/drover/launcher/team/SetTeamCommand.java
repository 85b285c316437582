package dev.drover.launcher.team;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.TeamsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.Requirements;
import dev.drover.model.api.Team;
import dev.drover.model.internal.Records;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Changes a team. */
@Command(name = "set", description = "Change a team. What is not given stays as it is.")
final class SetTeamCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "The team's id.")
  private String id = "";

  @Option(
      names = "--add",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "WHO",
      description = "Add users, group:NAME or '*'.")
  private List<String> added = new ArrayList<>();

  @Option(
      names = "--remove",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "WHO",
      description = "Take members out.")
  private List<String> removed = new ArrayList<>();

  @Option(
      names = "--unset",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "WHAT",
      description = "Take away: budget, member-budget, policy, sandbox, agents or own-credentials.")
  private List<String> unset = new ArrayList<>();

  @Mixin private TeamBudgetOptions budgets = new TeamBudgetOptions();
  @Mixin private RequirementOptions requirements = new RequirementOptions();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    TeamsClient teams = gatewayOptions.startedClient().teams();
    Team team = withMembers(teams.get(id).team());
    for (String part : unset) {
      team = without(part, team);
    }
    TeamText.print(teams.save(requirements.over(budgets.over(team))));
    return 0;
  }

  private Team withMembers(Team team) {
    for (String member : removed) {
      if (!team.members().contains(member)) {
        throw new UsageException(
            "The team does not list '"
                + member
                + "'. It lists: "
                + String.join(", ", team.members()));
      }
    }
    return Records.with(
        team,
        "members",
        Stream.concat(
                team.members().stream().filter(member -> !removed.contains(member)), added.stream())
            .toList());
  }

  private static Team without(String part, Team team) {
    Requirements required = requireNonNullElse(team.require(), Requirements.NONE);
    return switch (part) {
      case "budget" -> team.withBudget(null);
      case "member-budget" -> team.withMemberBudget(null);
      case "policy" -> team.requiring(required.withPolicy(null));
      case "sandbox" -> team.requiring(required.withSandbox(null));
      case "agents" -> team.requiring(required.withAgents(List.of()));
      case "own-credentials" -> team.requiring(required.withOwnCredentials(false));
      default ->
          throw new UsageException(
              "--unset takes budget, member-budget, policy, sandbox, agents or own-credentials.");
    };
  }
}
