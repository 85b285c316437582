package dev.drover.launcher.batch;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.BatchesClient;
import dev.drover.launcher.commands.BudgetOptions;
import dev.drover.model.api.BatchView;
import dev.drover.model.event.Budget;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a batch's unsuccessful items again. */
@Command(
    name = "retry",
    description = {
      "Run a batch's failed and cancelled items again.",
      "--max-tokens, --max-cost and --max-time change its budget, which includes what it has spent."
    })
final class RetryBatchCommand implements Callable<Integer> {
  @Mixin private BatchArgument batch = new BatchArgument();

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "Publish to this branch from now on.")
  private @Nullable String branch;

  @Mixin private BudgetOptions budget = new BudgetOptions();
  @Mixin private RestartOptions restart = new RestartOptions();

  @Override
  public Integer call() {
    BatchesClient batches = batch.batches();
    return restart.run(
        batches,
        () -> {
          BatchView before = batches.get(batch.id(), Map.of("limit", "0"));
          return batches.retry(
              before.id(), budget.over(requireNonNullElse(before.budget(), Budget.NONE)), branch);
        });
  }
}
