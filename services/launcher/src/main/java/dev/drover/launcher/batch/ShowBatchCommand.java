package dev.drover.launcher.batch;

import dev.drover.client.BatchesClient;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints a batch's report. */
@Command(
    name = "show",
    description = "Print a batch's report. Exits with 1 if the batch has ended without success.")
final class ShowBatchCommand implements Callable<Integer> {
  @Mixin private BatchArgument batch = new BatchArgument();

  @Option(names = "--wait", description = "First follow it until it is done.")
  private boolean wait;

  @Option(names = "--failed", description = "Only the items that failed.")
  private boolean onlyFailed;

  @Mixin private ReportOptions report = new ReportOptions();

  @Override
  public Integer call() {
    report.check(true);
    BatchesClient batches = batch.batches();
    String id = batch.id();
    return report.print(
        batches, wait ? ReportOptions.await(batches, id) : batches.get(id), onlyFailed);
  }
}
