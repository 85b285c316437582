package dev.drover.launcher.team;

import dev.drover.client.TeamsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.Team;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a team. */
@Command(name = "create", description = "Make a team.")
final class CreateTeamCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "The team's id.")
  private String id = "";

  @Option(
      names = "--members",
      required = true,
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "WHO",
      description = "Users, group:NAME for a group of the identity provider, or '*' for everyone.")
  private List<String> members = new ArrayList<>();

  @Mixin private TeamBudgetOptions budgets = new TeamBudgetOptions();
  @Mixin private RequirementOptions requirements = new RequirementOptions();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    Team team = requirements.over(budgets.over(new Team(id, members, null, null, null)));
    TeamsClient teams = gatewayOptions.startedClient().teams();
    // Replacing one by mistake would drop its limits.
    if (teams.list().stream().anyMatch(known -> known.team().id().equals(id))) {
      throw ErrorCode.CONFLICT.exception(
          "There is a team '" + id + "' already. Change it with: drover teams set " + id);
    }
    TeamText.print(teams.save(team));
    return 0;
  }
}
