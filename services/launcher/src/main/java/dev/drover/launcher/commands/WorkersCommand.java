package dev.drover.launcher.commands;

import dev.drover.model.Text;
import dev.drover.model.api.WorkerView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists workers. */
@Command(
    name = "workers",
    description = "List the live workers, or drain some.",
    subcommands = {DrainCommand.class, UndrainCommand.class})
public final class WorkersCommand implements Callable<Integer> {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    List<WorkerView> workers = gatewayOptions.client().workers();
    if (json) {
      System.out.println(Json.text(Map.of("workers", workers)));
      return 0;
    }
    Table table = new Table("ID", "STATE", "SESSIONS", "RUNNING", "IDLE", "LABELS", "AGENTS");
    for (WorkerView worker : workers) {
      String labels =
          new TreeMap<>(worker.labels())
              .entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
      table.add(
          worker.id(),
          worker.draining() ? "draining" : "live",
          worker.sessions() + "/" + worker.slots(),
          worker.running(),
          worker.idle(),
          labels.isEmpty() ? null : labels,
          String.join(", ", worker.agents()));
    }
    table.print();
    workers.forEach(
        worker ->
            worker.problems().forEach(problem -> System.err.println(Text.printable(problem))));
    return 0;
  }
}
