package dev.drover.launcher.commands;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Deletes a session. */
@Command(
    name = "delete",
    description = "Stop a session, and erase it with its workspace. A directory of your own stays.")
public final class DeleteCommand implements Callable<Integer> {
  @Mixin private SessionArguments sessions = new SessionArguments();

  @Override
  public Integer call() {
    sessions.forEach(
        id -> {
          sessions.client().delete(id);
          System.err.println("Deleted " + id + ".");
        });
    return 0;
  }
}
