package dev.drover.launcher.setup;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.AgentView;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows one agent. */
@Command(
    name = "show",
    description =
        "Show an agent's version, models, modes and commands, and its state on each worker.")
final class ShowAgentCommand implements Callable<Integer> {
  @Parameters(paramLabel = "AGENT", description = "An agent that 'drover agents' lists.")
  private String agent = "";

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(
      names = "--project",
      paramLabel = "ID",
      description = "Use the agent as it is inside this project.")
  private @Nullable String project;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    AgentView found =
        AgentReport.find(gatewayOptions.startedClient().setup().agents(project), agent);
    if (json) {
      System.out.println(Json.text(found));
    } else {
      AgentReport.show(found);
    }
    return 0;
  }
}
