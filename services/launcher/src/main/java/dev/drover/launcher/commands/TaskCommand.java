package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.client.TasksClient;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.TaskView;
import dev.drover.model.json.Json;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows a task's result. */
@Command(
    name = "task",
    description =
        "Print a task's state, or its output. Exits with 1 if it has ended without success.")
public final class TaskCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(names = "--wait", description = "Wait until it is done.")
  private boolean wait;

  @Option(names = "--cancel", description = "End it and its processes.")
  private boolean cancel;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    TasksClient tasks = session.client().tasks();
    SessionId id = session.id();
    if (!cancel) {
      return report(wait ? tasks.await(id) : tasks.get(id), json);
    }
    tasks.cancel(id);
    TaskView task = tasks.await(id);
    if (json) {
      System.out.println(Json.text(task));
    } else {
      System.err.println("The task has ended: " + task.status() + ".");
    }
    return 0;
  }

  static int report(TaskView task, boolean json) {
    if (json) {
      System.out.println(Json.text(task));
    } else if (!task.done()) {
      System.err.println(
          "The task is " + task.status() + ". " + requireNonNullElse(task.reason(), ""));
    } else if (task.output() != null) {
      Bytes.print(
          (task.output().isEmpty() || task.output().endsWith("\n")
                  ? task.output()
                  : task.output() + "\n")
              .getBytes(UTF_8));
    }
    if (task.done() && !task.succeeded()) {
      throw new DroverException(
          "turn_failed",
          task.error() == null
              ? "The task has ended: " + task.status() + "."
              : task.error().message());
    }
    return 0;
  }
}
