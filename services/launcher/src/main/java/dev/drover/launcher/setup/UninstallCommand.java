package dev.drover.launcher.setup;

import dev.drover.client.SetupClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import dev.drover.model.api.Installation;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Removes an install. */
@Command(
    name = "uninstall",
    description = "Remove Drover's install of an agent. A CLI that was installed otherwise stays.")
final class UninstallCommand implements Callable<Integer> {
  @Mixin private InstallWatch watch = new InstallWatch();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    SetupClient setup = gatewayOptions.startedClient().setup();
    EachId.runTogether(
        watch.agents,
        agent -> {
          Installation begun = setup.uninstall(agent, watch.worker);
          return () -> watch.follow(setup, begun);
        });
    return 0;
  }
}
