package dev.drover.launcher.automation;

import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.AutomationView;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists automations. */
@Command(
    name = "automations",
    description = "List automations, which start a task or a batch on a schedule or a trigger.",
    subcommands = {
      ApplyCommand.class,
      CreateAutomationCommand.class,
      TryAutomationCommand.class,
      ShowAutomationCommand.class,
      RunAutomationCommand.class,
      RunsCommand.class,
      CancelRunCommand.class,
      PauseAutomationCommand.class,
      ResumeAutomationCommand.class,
      TriggerSecretCommand.class,
      RemoveAutomationCommand.class
    })
public final class AutomationsCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    List<AutomationView> listed = gatewayOptions.startedClient().automations().list();
    String address = gatewayOptions.printableAddress();
    List<AutomationView> views =
        listed.stream().map(view -> AutomationText.withFullUrl(view, address)).toList();
    if (json) {
      System.out.println(ControlEscapes.in(Json.text(Map.of("automations", views))));
      return 0;
    }
    AutomationText.table(views).print();
    if (views.isEmpty()) {
      System.err.println(
          "Make one with 'drover automations create' or 'drover automations apply'.");
    }
    return 0;
  }
}
