package dev.drover.launcher.automation;

import dev.drover.client.AutomationsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.AutomationView;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command's first argument, and the server that it is on. */
final class AutomationArgument {
  static final String HELP = "The automation's id.";

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Parameters(index = "0", paramLabel = "ID", description = HELP)
  private String id = "";

  /** An empty id would make the route of the list, and a dot that of some other. */
  static String checked(String id) {
    if (id.matches("\\.*")) {
      throw new UsageException("Give an automation's id. List them with: drover automations");
    }
    return id;
  }

  AutomationsClient automations() {
    return gatewayOptions.startedClient().automations();
  }

  String id() {
    return checked(id);
  }

  AutomationView view() {
    return AutomationText.withFullUrl(automations().get(id()), gatewayOptions.printableAddress());
  }
}
