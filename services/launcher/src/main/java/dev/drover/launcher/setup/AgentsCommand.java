package dev.drover.launcher.setup;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.AgentView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists agents. */
@Command(
    name = "agents",
    description = "List the agents, where each is ready, and what the others need.",
    subcommands = {
      ShowAgentCommand.class,
      SearchAgentsCommand.class,
      InstallCommand.class,
      UpdateCommand.class,
      UninstallCommand.class,
      LoginCommand.class,
      LogoutCommand.class,
      AgentEnvCommand.class,
      RefreshCommand.class,
      CreateAgentCommand.class,
      RemoveAgentCommand.class,
      CheckAgentCommand.class
    })
public final class AgentsCommand implements Callable<Integer> {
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
    List<AgentView> agents = gatewayOptions.client().setup().agents(project);
    if (json) {
      System.out.println(Json.text(Map.of("agents", agents)));
    } else {
      AgentReport.list(agents);
    }
    return 0;
  }
}
