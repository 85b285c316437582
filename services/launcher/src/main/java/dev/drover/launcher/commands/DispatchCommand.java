package dev.drover.launcher.commands;

import dev.drover.client.TasksClient;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs a task. */
@Command(
    name = "dispatch",
    description =
        "Run one turn that nobody watches, and print its output, or with --schema its result as JSON. Exits with 0 only if it succeeded.")
public final class DispatchCommand implements Callable<Integer> {
  @Parameters(arity = "0..*", paramLabel = "PROMPT", description = PromptArgument.HELP)
  private List<String> words = new ArrayList<>();

  @Mixin private DispatchOptions options = new DispatchOptions();

  @Option(names = "--detach", description = "Print the task's id and return at once.")
  private boolean detach;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() throws IOException {
    NewTask asked = options.task(words, gatewayOptions);
    TasksClient tasks = gatewayOptions.client().tasks();
    TaskView task = tasks.dispatch(asked);
    if (detach) {
      System.out.println(json ? Json.text(task) : task.id());
      return 0;
    }
    System.err.println("Task " + task.id() + " runs on " + task.agent() + ".");
    if (task.approvals().equals(Settings.DENY) && asked.session().approvals() == null) {
      System.err.println("Whatever it asks to do is denied. To let it work, pass --approvals.");
    }
    TaskView ended = TaskCommand.await(tasks, task.id());
    if (!ended.agent().equals(task.agent())) {
      System.err.println("It fell back to " + ended.agent() + ".");
    }
    return TaskCommand.report(ended, json);
  }
}
