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

/** Cancels batches. */
@Command(name = "cancel", description = "Cancel a batch: end its running items, and start no more.")
final class CancelBatchCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = BatchIds.HELP)
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    BatchesClient batches = gatewayOptions.client().batches();
    EachId.runTogether(
        ids,
        text -> {
          String id = batches.cancel(BatchIds.find(batches, text)).id();
          return () -> System.err.println(Summary.state(batches.await(id)));
        });
    return 0;
  }
}
