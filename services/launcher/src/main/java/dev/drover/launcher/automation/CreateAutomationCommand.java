package dev.drover.launcher.automation;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.commands.DispatchOptions;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.PromptArgument;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationPublication;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saves an automation of one task. */
@Command(
    name = "create",
    description = {
      "Make or replace an automation that starts a task, from the flags of 'drover dispatch'.",
      "The prompt is a template, such as 'Look into {{ event.summary }}'. For a batch or any other field, use 'apply'."
    })
final class CreateAutomationCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "ID", description = "A name for it.")
  private String id = "";

  @Parameters(index = "1..*", paramLabel = "PROMPT", description = PromptArgument.HELP)
  private List<String> words = new ArrayList<>();

  @Mixin private FiringOptions firing = new FiringOptions();

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "Commit each run's work to a branch whose name starts with this.")
  private @Nullable String branch;

  @Option(names = "--pr", description = "Open a pull request for each run that changes something.")
  private boolean pullRequest;

  @Option(
      names = "--follow",
      description =
          "Open a pull request, and have the agent fix failed checks, review comments and conflicts.")
  private boolean follow;

  @Option(names = "--reply", description = "Post the answer on the issue or the pull request.")
  private boolean reply;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "How many runs may be in progress at once (default: 1).")
  private @Nullable Integer concurrency;

  @Option(
      names = "--overlap",
      paramLabel = "RULE",
      description =
          "What a firing does when --concurrency runs are in progress: queue (the default) or skip.")
  private Automation.@Nullable Overlap overlap;

  @Option(names = "--description", paramLabel = "TEXT", description = "What it is for.")
  private @Nullable String description;

  @Option(names = "--paused", description = "Start no run until it is resumed.")
  private boolean paused;

  @Mixin private DispatchOptions task = new DispatchOptions();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() throws IOException {
    firing.check();
    Automation automation =
        firing
            .in(tidied(Automation.of(id, task.task(words, gatewayOptions))))
            .withDescription(description)
            .withPublish(publication())
            .withReply(reply)
            .withConcurrency(concurrency)
            .withOverlap(overlap)
            .withPaused(paused ? true : null);
    Saver saver = new Saver(gatewayOptions);
    saver.checkIsNotAnothers(automation);
    saver.save(NewAutomation.of(automation));
    AutomationText.approvalsWarning(automation).ifPresent(System.err::println);
    JsonNode place = requireNonNull(automation.task()).path("workspace");
    if (place.path("kind").asText().equals("directory")) {
      System.err.println(
          Text.printable(
              "Each run works in %s itself. For a place of its own, pass --worktree, --repo or --scratch."
                  .formatted(place.path("path").asText())));
    }
    return 0;
  }

  private @Nullable AutomationPublication publication() {
    PullRequestOptions pull =
        pullRequest || follow ? new PullRequestOptions(null, null, null, false, follow) : null;
    return pull == null && branch == null ? null : new AutomationPublication(branch, null, pull);
  }

  /** As a person would write it in a file: without the empty fields that no flag has asked for. */
  private static Automation tidied(Automation automation) {
    ObjectNode task = Json.parseObject(Json.bytes(requireNonNull(automation.task())));
    Set<String> optional = Set.of("agent", "labels", "workerSelector");
    task.properties()
        .removeIf(
            field ->
                optional.contains(field.getKey())
                    && field.getValue().isEmpty()
                    && field.getValue().asText().isEmpty());
    JsonNode payload = task.path("payload");
    if (payload.size() == 1 && payload.has("prompt") && !task.has("attachPayload")) {
      task.set("payload", payload.get("prompt"));
    }
    return Records.with(automation, "task", task);
  }
}
