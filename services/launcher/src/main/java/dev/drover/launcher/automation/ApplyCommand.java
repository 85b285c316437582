package dev.drover.launcher.automation;

import dev.drover.client.AutomationsClient;
import dev.drover.launcher.chat.Terminals;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.InputFile;
import dev.drover.launcher.commands.UserInput;
import dev.drover.model.DroverException;
import dev.drover.model.api.AutomationSample;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saves the automations of YAML files. */
@Command(
    name = "apply",
    description = {
      "Make or replace the automations of YAML files.",
      "All are checked first, so a mistake in one changes none. A new trigger's URL and secret are printed."
    })
final class ApplyCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "An 'automations:' list, or one automation. - is stdin.")
  private List<String> files = new ArrayList<>();

  @Option(names = "--dry-run", description = "Check them, and say what would change.")
  private boolean dryRun;

  @Option(
      names = "--prune",
      description = "Remove your own automations that no file has. At a terminal, it asks first.")
  private boolean prune;

  @Option(
      names = "--any-owner",
      description = "For an admin: also change other users' automations. They keep their owners.")
  private boolean anyOwner;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    List<Declared> declared =
        AutomationFile.read(files.stream().distinct().map(InputFile::read).toList());
    List<NewAutomation> requests =
        declared.stream().map(each -> each.request(System.getenv())).toList();
    Saver saver = new Saver(gatewayOptions);
    AutomationsClient automations = gatewayOptions.client().automations();
    declared.forEach(each -> check(each, automations));
    if (!anyOwner) {
      declared.forEach(each -> saver.checkIsNotAnothers(each.automation()));
    }
    declared.stream()
        .flatMap(each -> AutomationText.approvalsWarning(each.automation()).stream())
        .forEach(System.err::println);
    List<String> surplus =
        prune ? saver.ownOtherThan(declared.stream().map(Declared::id).toList()) : List.of();
    if (dryRun) {
      declared.forEach(
          each ->
              System.out.println(each.id() + ": would be " + saver.changeBy(each.automation())));
      surplus.forEach(id -> System.out.println(id + ": would be removed"));
      return 0;
    }
    confirmRemoval(surplus);
    for (int i = 0; i < declared.size(); i++) {
      try {
        saver.save(requests.get(i));
      } catch (DroverException e) {
        System.err.printf(
            "It has stopped after %d of %d. You can apply the same files again.%n",
            i, declared.size());
        throw declared.get(i).source().placed(e);
      }
    }
    for (String id : surplus) {
      automations.remove(id);
      System.out.println(id + ": removed");
    }
    return 0;
  }

  private static void check(Declared declared, AutomationsClient automations) {
    try {
      automations.preview(new AutomationSample(null, declared.automation(), null, null));
    } catch (DroverException e) {
      throw declared.source().placed(e);
    }
  }

  private static void confirmRemoval(List<String> ids) {
    if (!ids.isEmpty()
        && Terminals.isInteractive()
        && !UserInput.confirms("Remove " + String.join(", ", ids) + ", with all runs?")) {
      throw ErrorCode.INTERRUPTED.exception(
          "Nothing was changed. To keep those, leave out --prune.");
    }
  }
}
