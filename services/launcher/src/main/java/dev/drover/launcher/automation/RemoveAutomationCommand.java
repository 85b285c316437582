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

/** Removes automations. */
@Command(name = "remove", description = "Remove an automation and its runs. Its tasks stay.")
final class RemoveAutomationCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = AutomationArgument.HELP)
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    AutomationsClient automations = gatewayOptions.startedClient().automations();
    EachId.run(
        ids,
        id -> {
          automations.remove(AutomationArgument.checked(id));
          System.err.println("Removed " + id + ".");
        });
    return 0;
  }
}
