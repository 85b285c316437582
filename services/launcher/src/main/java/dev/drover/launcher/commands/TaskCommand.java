package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.TasksClient;
import dev.drover.launcher.chat.StatusText;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Remarks;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.time.ZoneId;
import java.util.concurrent.Callable;
import org.jline.utils.Signals;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows a task's result. */
@Command(
    name = "task",
    description =
        "Print a task's state, or its output. Exits with 1 if it has ended without success.")
public final class TaskCommand implements Callable<Integer> {
  /** What a shell expects of a program that SIGINT has ended. */
  private static final int INTERRUPTED = 130;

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
      TaskView now = tasks.get(id);
      if (wait && !now.done() && !json && !isHeld(now)) {
        report(now, false);
      }
      return report(wait ? await(tasks, id) : now, json);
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

  /** Ctrl-C ends the wait alone, and says so. */
  static TaskView await(TasksClient tasks, SessionId id) {
    Signals.register(
        "INT",
        () -> {
          System.err.println("\nThe task goes on. To end it: drover task --cancel " + id);
          System.exit(INTERRUPTED);
        });
    return tasks.await(
        id,
        task -> {
          if (isHeld(task)) {
            report(task, false);
          }
        });
  }

  static int report(TaskView task, boolean json) {
    if (json) {
      System.out.println(Json.text(task));
    } else if (!task.done()) {
      System.err.println(Text.printable("The task is " + task.status() + "." + nextStep(task)));
    } else if (task.output() != null) {
      FilePrinter.print(
          (task.output().isEmpty() || task.output().endsWith("\n")
                  ? task.output()
                  : task.output() + "\n")
              .getBytes(UTF_8));
    }
    if (task.done() && !task.succeeded()) {
      throw ErrorCode.TURN_FAILED.exception(
          task.error() == null
              ? "The task has ended: " + task.status() + "."
              : Remarks.describe(task.error(), ZoneId.systemDefault()));
    }
    return 0;
  }

  private static boolean isHeld(TaskView task) {
    return task.resumeAt() != null || task.status().equals("parked");
  }

  private static String nextStep(TaskView task) {
    if (task.resumeAt() != null && task.status().equals("pending")) {
      return " "
          + StatusText.limitWait(task.reason(), task.resumeAt())
          + " To try now: drover resume "
          + task.id();
    }
    return switch (task.status()) {
      case "waiting" -> " Reply with: drover answer " + task.id();
      case "parked" -> " To go on: drover resume " + task.id();
      default -> task.reason() == null ? "" : " " + task.reason();
    };
  }
}
