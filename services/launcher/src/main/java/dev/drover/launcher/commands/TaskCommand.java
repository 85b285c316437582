package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.client.TasksClient;
import dev.drover.launcher.chat.CheckPrinter;
import dev.drover.launcher.chat.StatusText;
import dev.drover.launcher.chat.StreamScreen;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.TaskView;
import dev.drover.model.event.Failure;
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
        "Print a task's state, or its output or result. Exits with 1 if it has ended without success.")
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
      TaskView task = wait ? await(tasks, id) : now;
      if (task.done() && task.attempts() > 0 && !json) {
        System.err.println(
            "To go on with its conversation and files: drover attach $(drover fork " + id + ")");
      }
      return report(task, json);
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
          if (isHeld(task) || (task.check() != null && !task.check().passed())) {
            report(task, false);
          }
        });
  }

  static int report(TaskView task, boolean json) {
    if (json) {
      System.out.println(Json.text(task));
    } else if (!task.done()) {
      System.err.println(
          Text.printable(
              "The task is " + task.status() + "." + attemptsSoFar(task) + nextStep(task)));
    } else {
      printAnswer(task);
      printVerdict(task);
    }
    if (task.denied() > 0) {
      System.err.printf(
          "! %d of its requests %s denied, so its work may be incomplete.%n",
          task.denied(), task.denied() == 1 ? "was" : "were");
    }
    if (task.done() && !task.succeeded()) {
      throw ErrorCode.TURN_FAILED.exception(
          task.error() == null
              ? "The task has ended: " + task.status() + "."
              : Remarks.describe(task.error(), ZoneId.systemDefault()));
    }
    return 0;
  }

  /** A script that expects JSON on stdout gets no misfit there. */
  private static void printAnswer(TaskView task) {
    String answer = task.result() != null ? Json.text(task.result()) : task.output();
    if (answer == null || answer.isEmpty()) {
      return;
    }
    String lines = answer.endsWith("\n") ? answer : answer + "\n";
    if (task.error() != null && task.error().code().equals(Failure.INVALID_OUTPUT)) {
      System.err.print(Text.printable(lines));
    } else {
      FilePrinter.print(lines.getBytes(UTF_8));
    }
  }

  private static void printVerdict(TaskView task) {
    if (task.check() != null) {
      new CheckPrinter(new StreamScreen(System.err, System.err)).verdict(task.check());
      task.check()
          .unmatched()
          .forEach(
              glob ->
                  System.err.println(
                      "! The glob '"
                          + Text.oneLine(glob, 100)
                          + "' of --protect matched no file. Is it mistyped?"));
    }
    if (task.attempts() > 1) {
      System.err.println("It took " + task.attempts() + " attempts.");
    }
  }

  private static String attemptsSoFar(TaskView task) {
    return task.check() == null || task.check().passed()
        ? ""
        : " Attempt " + task.attempts() + " has failed its check.";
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
