package dev.drover.launcher.team;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.TeamView;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a team. */
@Command(name = "show", description = "Print a team, and what it and its members have spent.")
final class ShowTeamCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "The team's id.")
  private String id = "";

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    TeamView team = gatewayOptions.startedClient().teams().get(id);
    if (json) {
      System.out.println(Json.text(team));
    } else {
      TeamText.print(team);
    }
    return 0;
  }
}
