package dev.drover.launcher.automation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.client.AutomationsClient;
import dev.drover.launcher.commands.ControlEscapes;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.InputFile;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationPreview;
import dev.drover.model.api.AutomationSample;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Previews an automation. */
@Command(
    name = "try",
    description = {
      "Say what an automation would do, with its prompt, and start nothing.",
      "With --event, it exits with 1 unless a run would start."
    })
final class TryAutomationCommand implements Callable<Integer> {
  /** No id has a slash, and an id that ends as such a file does is unlikely. */
  private static final Pattern FILE_NAME = Pattern.compile("(?is)-|.*/.*|.*\\.(ya?ml|json)");

  @Parameters(
      index = "0",
      paramLabel = "ID|FILE",
      description = "A stored automation, or a YAML file: - or a name with a / or .yaml in it.")
  private String subject = "";

  @Mixin private EventOptions eventOptions = new EventOptions();

  @Option(names = "--json", description = "Print a line of JSON for each automation.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  private record Trial(Automation automation, AutomationPreview preview) {
    boolean startsARun() {
      return preview.fires() && preview.reason() == null;
    }
  }

  @Override
  public Integer call() {
    if (subject.equals(InputFile.STDIN) && eventOptions.readsStdin()) {
      throw new UsageException("Only one of the automation and --event can come from stdin.");
    }
    JsonNode event = eventOptions.read();
    List<Trial> trials =
        FILE_NAME.matcher(subject).matches() ? ofFile(event) : List.of(ofStored(event));
    System.out.print(
        trials.stream()
            .map(trial -> textOf(trial, event != null))
            .collect(Collectors.joining(json ? "" : "\n")));
    System.out.flush();
    trials.stream()
        .flatMap(trial -> AutomationText.approvalsWarning(trial.automation()).stream())
        .forEach(System.err::println);
    return event == null || trials.stream().anyMatch(Trial::startsARun) ? 0 : 1;
  }

  private Trial ofStored(@Nullable JsonNode event) {
    AutomationsClient automations = gatewayOptions.startedClient().automations();
    return new Trial(
        automations.get(AutomationArgument.checked(subject)).automation(),
        automations.preview(new AutomationSample(subject, null, event, eventOptions.name())));
  }

  /** A delivery goes to each that has a trigger. */
  private List<Trial> ofFile(@Nullable JsonNode event) {
    List<Declared> chosen =
        AutomationFile.read(List.of(InputFile.read(subject))).stream()
            .filter(each -> event == null || each.automation().trigger() != null)
            .toList();
    if (chosen.isEmpty()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          subject
              + " has no automation"
              + (event == null ? "." : " with a trigger. Leave out --event."));
    }
    AutomationsClient automations = gatewayOptions.startedClient().automations();
    List<Trial> trials = new ArrayList<>();
    for (Declared each : chosen) {
      AutomationSample sample =
          new AutomationSample(null, each.automation(), event, eventOptions.name());
      try {
        trials.add(new Trial(each.automation(), automations.preview(sample)));
      } catch (DroverException e) {
        throw each.source().placed(e);
      }
    }
    return trials;
  }

  private String textOf(Trial trial, boolean hasEvent) {
    if (!json) {
      return AutomationText.preview(trial.automation(), trial.preview(), hasEvent);
    }
    ObjectNode line = Json.object().put("automation", trial.automation().id());
    line.setAll((ObjectNode) Json.tree(trial.preview()));
    return ControlEscapes.in(Json.text(line)) + "\n";
  }
}
