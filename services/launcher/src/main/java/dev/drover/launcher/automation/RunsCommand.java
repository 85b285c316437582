package dev.drover.launcher.automation;

import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRunPage;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists an automation's runs. */
@Command(
    name = "runs",
    description = "List an automation's runs, newest first, including runs that did not start.")
final class RunsCommand implements Callable<Integer> {
  @Mixin private AutomationArgument automation = new AutomationArgument();

  @Option(
      names = "--status",
      paramLabel = "STATUS",
      description =
          "Only queued, running, succeeded, failed, cancelled, filtered, skipped or missed.")
  private AutomationRun.@Nullable Status status;

  @Option(names = "--limit", paramLabel = "N", description = "At most this many (default: 50).")
  private int limit = 50;

  @Option(names = "--offset", paramLabel = "N", description = "Leave out this many of the newest.")
  private int offset;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    AutomationRunPage page = automation.automations().runs(automation.id(), status, offset, limit);
    if (json) {
      System.out.println(ControlEscapes.in(Json.text(page)));
      return 0;
    }
    RunText.table(page.runs()).print();
    int seen = offset + page.runs().size();
    if (seen < page.total()) {
      System.err.printf(
          "There are %d in all. For older ones, pass --offset %d.%n", page.total(), seen);
    }
    return 0;
  }
}
