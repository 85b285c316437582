package dev.drover.launcher.batch;

import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.Table;
import dev.drover.model.api.BatchPage;
import dev.drover.model.api.BatchView;
import dev.drover.model.json.Json;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists batches. */
@Command(
    name = "batches",
    description = "List batches and races, the newest first.",
    subcommands = {
      ShowBatchCommand.class,
      CancelBatchCommand.class,
      ResumeBatchCommand.class,
      RetryBatchCommand.class,
      KeepCommand.class,
      RemoveBatchCommand.class
    })
public final class BatchesCommand implements Callable<Integer> {
  @Option(names = "--limit", paramLabel = "N", description = "At most this many (default: 50).")
  private int limit = 50;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    BatchPage page = gatewayOptions.client().batches().list(0, limit);
    if (json) {
      System.out.println(ControlEscapes.in(Json.text(page)));
      return 0;
    }
    Table table = new Table("ID", "STATUS", "ITEMS", "COST", "OWNER", "CREATED", "TITLE");
    for (BatchView batch : page.batches()) {
      table.add(
          batch.id(),
          batch.status(),
          Figures.counts(batch.counts()),
          Figures.cost(batch.usage()),
          batch.owner(),
          batch.createdAt().truncatedTo(ChronoUnit.SECONDS),
          batch.title());
    }
    table.print();
    if (page.more()) {
      System.err.println("There are older ones. Raise --limit.");
    }
    return 0;
  }
}
