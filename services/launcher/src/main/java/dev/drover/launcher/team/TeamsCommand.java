package dev.drover.launcher.team;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.Team;
import dev.drover.model.api.TeamView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists teams. */
@Command(
    name = "teams",
    description = "List teams, with their budgets and what is required of them.",
    subcommands = {
      CreateTeamCommand.class,
      SetTeamCommand.class,
      ShowTeamCommand.class,
      RemoveTeamCommand.class
    })
public final class TeamsCommand implements Callable<Integer> {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    List<TeamView> teams = gatewayOptions.startedClient().teams().list();
    if (json) {
      System.out.println(Json.text(Map.of("teams", teams)));
    } else if (teams.isEmpty()) {
      System.err.println("There is no team to show. An admin makes one with: drover teams create");
    } else {
      Table table = new Table("ID", "MEMBERS", "BUDGET", "USED", "EACH MEMBER", "REQUIRES");
      teams.forEach(
          view -> {
            Team team = view.team();
            table.add(
                team.id(),
                Text.abbreviate(String.join(", ", team.members()), 40),
                TeamText.budget(team.budget()),
                view.spending().stream()
                    .filter(use -> use.user() == null)
                    .map(use -> use.percent() + "%")
                    .findAny()
                    .orElse("-"),
                TeamText.budget(team.memberBudget()),
                TeamText.requirements(team.require()));
          });
      table.print();
    }
    return 0;
  }
}
