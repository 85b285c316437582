package dev.drover.launcher.automation;

import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.AutomationView;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints an automation. */
@Command(name = "show", description = "Print an automation's definition and state.")
final class ShowAutomationCommand implements Callable<Integer> {
  @Mixin private AutomationArgument automation = new AutomationArgument();

  @Option(names = "--yaml", description = "Print all its fields, as a file that 'apply' takes.")
  private boolean yaml;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    if (yaml && json) {
      throw new UsageException("Pass only one of --yaml and --json.");
    }
    AutomationView view = automation.view();
    if (json) {
      System.out.println(ControlEscapes.in(Json.text(view)));
    } else {
      System.out.print(yaml ? AutomationFile.write(view) : AutomationText.details(view));
    }
    System.out.flush();
    if (view.pausedReason() != null) {
      System.err.println("Once the cause is mended: drover automations resume " + automation.id());
    }
    return 0;
  }
}
