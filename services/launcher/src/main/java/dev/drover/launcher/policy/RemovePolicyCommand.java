package dev.drover.launcher.policy;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Removes a policy. */
@Command(
    name = "remove",
    description = "Remove a policy. Sessions that still name it ask a person.")
final class RemovePolicyCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "A policy's id.")
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        ids,
        id -> {
          gatewayOptions.startedClient().policies().remove(id);
          System.err.println("Removed " + id + ".");
        });
    return 0;
  }
}
