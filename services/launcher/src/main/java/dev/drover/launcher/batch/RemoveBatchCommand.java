package dev.drover.launcher.batch;

import dev.drover.client.BatchesClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Forgets batches. */
@Command(name = "remove", description = "Remove a finished batch and its report. Its tasks stay.")
final class RemoveBatchCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = BatchIds.HELP)
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    BatchesClient batches = gatewayOptions.client().batches();
    EachId.run(
        ids,
        text -> {
          String id = BatchIds.find(batches, text);
          batches.remove(id);
          System.err.println("Removed " + id + ".");
        });
    return 0;
  }
}
