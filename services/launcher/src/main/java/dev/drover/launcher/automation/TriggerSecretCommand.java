package dev.drover.launcher.automation;

import dev.drover.launcher.commands.UserInput;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Replaces a trigger's secret. */
@Command(
    name = "secret",
    description =
        "Replace an automation's trigger secret, and print the new one. The old one stops working.")
final class TriggerSecretCommand implements Callable<Integer> {
  @Mixin private AutomationArgument automation = new AutomationArgument();

  /** Otherwise the error would quote them, and one may be the secret. */
  @Parameters(index = "1..*", hidden = true)
  private List<String> strays = new ArrayList<>();

  @Option(names = "--own-secret", description = "Ask for the secret, or read it from stdin.")
  private boolean ownSecret;

  @Override
  public Integer call() {
    if (!strays.isEmpty()) {
      throw new UsageException(
          "Give only the automation's id. With --own-secret, the secret is asked for or read from stdin, so that it stays out of your shell's history.");
    }
    if (automation.view().automation().trigger() == null) {
      throw ErrorCode.INVALID_REQUEST.exception(
          automation.id() + " has no trigger, and so no secret.");
    }
    String secret = ownSecret ? UserInput.secret("the secret") : null;
    // Read again, as a person may have typed for long, and a save replaces every field.
    AutomationView now = automation.view();
    AutomationView saved =
        automation
            .automations()
            .save(new NewAutomation(now.automation().withPaused(null), secret, !ownSecret));
    System.err.println("Replaced the secret. Give the new one to whatever sends to " + now.url());
    if (!ownSecret) {
      System.out.println(saved.secret());
    }
    return 0;
  }
}
