package dev.drover.launcher.team;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Removes teams. */
@Command(
    name = "remove",
    description = "Remove a team. Its members' other teams pay for its sessions from then on.")
final class RemoveTeamCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "A team's id.")
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        ids,
        id -> {
          gatewayOptions.startedClient().teams().remove(id);
          System.err.println("Removed " + id + ".");
        });
    return 0;
  }
}
