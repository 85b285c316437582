package dev.drover.launcher.commands;

import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Undoes drains. */
@Command(
    name = "undrain",
    description =
        "Undo a drain, so that the worker takes sessions again. Those that have moved stay where they are.")
final class UndrainCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "ID",
      description = "A worker that 'drover workers' lists.")
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    EachId.run(
        ids,
        id -> {
          gatewayOptions.client().undrain(id);
          System.err.println("Worker " + id + " takes sessions.");
        });
    return 0;
  }
}
