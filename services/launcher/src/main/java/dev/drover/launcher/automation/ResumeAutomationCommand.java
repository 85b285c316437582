package dev.drover.launcher.automation;

import dev.drover.client.AutomationsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.EachId;
import dev.drover.model.api.AutomationView;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Resumes automations. */
@Command(name = "resume", description = "Resume an automation that a person or Drover has paused.")
final class ResumeAutomationCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = AutomationArgument.HELP)
  private List<String> ids = new ArrayList<>();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    AutomationsClient automations = gatewayOptions.startedClient().automations();
    EachId.run(
        ids,
        id -> {
          AutomationView view = automations.resume(AutomationArgument.checked(id));
          System.err.println(
              "Resumed "
                  + id
                  + "."
                  + AutomationText.firings(view.automation(), view.next()).stream()
                      .findFirst()
                      .map(time -> " It fires next on " + time + ".")
                      .orElse(""));
        });
    return 0;
  }
}
