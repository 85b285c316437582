package dev.drover.launcher.automation;

import dev.drover.client.AutomationsClient;
import dev.drover.launcher.program.EachId;
import dev.drover.launcher.program.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Cancels runs. */
@Command(name = "cancel", description = "Take a run off the queue, or end its task or batch.")
final class CancelRunCommand implements Callable<Integer> {
  @Mixin private AutomationArgument automation = new AutomationArgument();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "RUN",
      description = "Its id, from 'drover automations runs'.")
  private List<String> runs = new ArrayList<>();

  @Override
  public Integer call() {
    if (runs.contains("")) {
      throw new UsageException(
          "Give a run's id. List them with: drover automations runs " + automation.id());
    }
    AutomationsClient automations = automation.automations();
    EachId.runTogether(
        runs,
        run -> {
          automations.cancelRun(automation.id(), run);
          return () ->
              System.err.println(RunText.state(automations.awaitRun(automation.id(), run)));
        });
    return 0;
  }
}
