package dev.drover.launcher.setup;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Removes a named instance. */
@Command(
    name = "remove",
    description =
        "Remove an instance that 'agents create' made. Its directory and its sessions' logs stay.")
final class RemoveAgentCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "NAME", description = "An instance's id.")
  private List<String> names = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        names,
        name -> {
          gatewayOptions.client().removeAgent(name);
          System.err.println("Removed " + name + ".");
        });
    return 0;
  }
}
