package dev.drover.launcher.automation;

import dev.drover.client.AutomationsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Pauses automations. */
@Command(name = "pause", description = "Pause an automation. Runs that are in progress go on.")
final class PauseAutomationCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = AutomationArgument.HELP)
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    AutomationsClient automations = gatewayOptions.startedClient().automations();
    EachId.run(
        ids,
        id -> {
          int running = automations.pause(AutomationArgument.checked(id)).running();
          System.err.println(
              "Paused " + id + "." + (running == 0 ? "" : " Runs that go on: " + running + "."));
        });
    return 0;
  }
}
