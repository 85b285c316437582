package dev.drover.launcher.batch;

import dev.drover.client.BatchesClient;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Ends a batch's trial. */
@Command(name = "resume", description = "Run the items that a batch's trial has held back.")
final class ResumeBatchCommand implements Callable<Integer> {
  @Mixin private BatchArgument batch = new BatchArgument();
  @Mixin private RestartOptions restart = new RestartOptions();

  @Override
  public Integer call() {
    BatchesClient batches = batch.batches();
    return restart.run(batches, () -> batches.resume(batch.id()));
  }
}
