package dev.drover.launcher.setup;

import dev.drover.client.SetupClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.AgentView;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Has agents probed again. */
@Command(
    name = "refresh",
    description = "Ask an agent's CLI again what it can do, and whether it is signed in.")
final class RefreshCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "AGENT", description = "By default, all of them.")
  private @Nullable String agent;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(
      names = "--project",
      paramLabel = "ID",
      description = "Use the agent as it is inside this project.")
  private @Nullable String project;

  @Override
  public Integer call() {
    SetupClient setup = gatewayOptions.startedClient().setup();
    if (agent != null) {
      AgentView probed = setup.refresh(agent, project);
      AgentReport.show(probed);
      return probed.probeError() == null ? 0 : 1;
    }
    setup.agents(project).forEach(each -> setup.refresh(each.id(), project));
    AgentReport.list(setup.agents(project));
    return 0;
  }
}
