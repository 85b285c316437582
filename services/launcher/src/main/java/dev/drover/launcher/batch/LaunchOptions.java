package dev.drover.launcher.batch;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.Addressing;
import dev.drover.launcher.commands.BudgetOptions;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.InputFile;
import dev.drover.launcher.commands.PromptArgument;
import dev.drover.launcher.commands.SettingOptions;
import dev.drover.launcher.commands.TaskOptions;
import dev.drover.launcher.server.BackgroundServer;
import dev.drover.model.DroverException;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code batch} and {@code race} share: the task, the budget, and the start itself. */
final class LaunchOptions {
  @Parameters(arity = "0..*", paramLabel = "PROMPT", description = PromptArgument.HELP)
  private List<String> words = new ArrayList<>();

  @Mixin private TaskOptions taskOptions = new TaskOptions();
  @Mixin private SettingOptions settings = new SettingOptions();
  @Mixin private BudgetOptions budget = new BudgetOptions();

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "How many tasks run at once (default: 4, or one for each agent).")
  private @Nullable Integer concurrency;

  @Option(names = "--detach", description = "Print the batch's id and return at once.")
  private boolean detach;

  @Mixin private ReportOptions report = new ReportOptions();
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  private @Nullable String prompt;

  GatewayOptions gateway() {
    return gatewayOptions;
  }

  boolean readsStdin() {
    return words.equals(List.of(InputFile.STDIN));
  }

  /** Reads the prompt and the files, and fails on a mistake, before anything is started. */
  void read() throws IOException {
    report.check(!detach);
    settings.check();
    budget.over(Budget.NONE);
    taskOptions.read();
    prompt = words.isEmpty() ? null : PromptArgument.read(words);
  }

  boolean hasPrompt() {
    return prompt != null || taskOptions.hasPrompt();
  }

  /** Starts a server on this machine, unless one runs or another is named. */
  DroverClient clientFor(List<String> agents) {
    List<String> ids = agents.stream().map(agent -> Addressing.choice(agent).agent()).toList();
    // The server reads ./drover.yaml only if it is started for an agent that is not built in.
    gatewayOptions.startFor(
        ids.stream().filter(id -> !BackgroundServer.isBuiltIn(id)).findFirst().orElse("echo"));
    return gatewayOptions.client();
  }

  @Nullable Workspace workspaceOfProject() {
    String project = settings.project();
    return project == null ? null : gatewayOptions.client().projects().get(project).workspace();
  }

  /** Uploads the attachments. With no agents, a capability chooses one, by default {@code code}. */
  NewBatch batch(List<String> agents, @Nullable String capability, @Nullable ObjectNode workspace) {
    NewSession session = settings.session("", gatewayOptions.client());
    ObjectNode task =
        (ObjectNode)
            Json.tree(taskOptions.task(requireNonNullElse(capability, "code"), prompt, session));
    task.remove("agent");
    if (!agents.isEmpty()) {
      task.remove("capability");
    }
    if (workspace != null) {
      task.set("workspace", workspace);
    }
    // What is empty was not asked for, and must not replace a default.
    task.properties().removeIf(field -> isEmptyMap(field.getKey(), field.getValue()));
    NewBatch batch =
        NewBatch.of(task)
            .withConcurrency(concurrency)
            .withBudget(budget.over(Budget.NONE))
            .withTitle(session.title());
    return agents.isEmpty() ? batch : batch.withAgents(agents);
  }

  private static boolean isEmptyMap(String field, JsonNode value) {
    return Set.of("labels", "workerSelector", "workspace").contains(field) && value.isEmpty();
  }

  /** Returns the exit code. */
  int start(NewBatch asked, Places places) {
    DroverClient client = gatewayOptions.client();
    DefaultDenial.confirm(asked, client);
    BatchView batch;
    try {
      batch = client.batches().create(asked);
    } catch (DroverException refusal) {
      throw places.in(refusal);
    }
    System.err.printf(
        "Started %s: %s, at most %d at once.%n",
        batch.id(), Figures.some(batch.counts().total(), "task"), batch.concurrency());
    return report.finish(client.batches(), batch, !detach);
  }
}
