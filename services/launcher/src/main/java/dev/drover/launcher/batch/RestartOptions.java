package dev.drover.launcher.batch;

import dev.drover.client.BatchesClient;
import dev.drover.model.api.BatchView;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What follows a command that sets a batch going again. */
final class RestartOptions {
  @Option(names = "--wait", description = "Follow it until it is done, and print its report.")
  private boolean wait;

  @Mixin private ReportOptions report = new ReportOptions();

  /** Checks the flags before it makes the request, and returns the exit code. */
  int run(BatchesClient batches, Supplier<BatchView> request) {
    report.check(wait);
    BatchView batch = request.get();
    System.err.println(Summary.state(batch));
    return report.finish(batches, batch, wait);
  }
}
