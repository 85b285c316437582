package dev.drover.launcher.setup;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Removes a project. */
@Command(
    name = "remove",
    description =
        "Remove a project, its secrets and its agents' homes. Its sessions can run no more turns.")
final class RemoveProjectCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "A project's id.")
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        ids,
        id -> {
          gatewayOptions.startedClient().projects().remove(id);
          System.err.println("Removed " + id + ".");
        });
    return 0;
  }
}
