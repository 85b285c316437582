package dev.drover.launcher.automation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.AutomationsClient;
import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.model.DroverException;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import org.jline.utils.Signals;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Fires an automation by hand. */
@Command(
    name = "run",
    description = {
      "Fire an automation now, ignoring its filter, and print the run's id.",
      "With --wait, it exits with 0 only if the run succeeded."
    })
final class RunAutomationCommand implements Callable<Integer> {
  /** What a shell expects of a program that SIGINT has ended. */
  private static final int INTERRUPTED = 130;

  @Mixin private AutomationArgument automation = new AutomationArgument();
  @Mixin private EventOptions eventOptions = new EventOptions();

  @Option(names = "--wait", description = "Wait until the run is done, and print how it ended.")
  private boolean wait;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    JsonNode event = eventOptions.read();
    AutomationsClient automations = automation.automations();
    AutomationRun run = automations.run(automation.id(), event, eventOptions.name());
    if (wait) {
      run = await(automations, run.id());
    }
    if (json) {
      System.out.println(ControlEscapes.in(Json.text(run)));
    } else {
      System.out.print(wait ? RunText.details(run) : run.id() + "\n");
      System.out.flush();
    }
    if (!wait) {
      System.err.println(RunText.state(run));
    }
    RunText.howToWatch(run).ifPresent(command -> System.err.println("To see its work: " + command));
    return !run.status().isDone() || run.status() == AutomationRun.Status.SUCCEEDED ? 0 : 1;
  }

  /** Whatever ends the wait leaves the run going, and says so. */
  private AutomationRun await(AutomationsClient automations, String run) {
    String goesOn =
        "The run goes on. To end it: drover automations cancel %s %s"
            .formatted(automation.id(), run);
    Signals.register(
        "INT",
        () -> {
          System.err.println("\n" + goesOn);
          System.exit(INTERRUPTED);
        });
    try {
      return automations.awaitRun(
          automation.id(),
          run,
          now ->
              System.err.println(
                  RunText.state(now)
                      + RunText.howToWatch(now)
                          .map(command -> " To watch: " + command)
                          .orElse("")));
    } catch (DroverException e) {
      if (ErrorCode.UNREACHABLE.matches(e)) {
        System.err.println(goesOn);
      }
      throw e;
    }
  }
}
