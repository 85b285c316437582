package dev.drover.launcher.commands;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Replaces a session's process. */
@Command(
    name = "restart",
    description =
        "Interrupt any turn, and end the agent's process. The next prompt starts a new one. What was allowed for the session is asked again.")
public final class RestartCommand implements Callable<Integer> {
  @Mixin private SessionArguments sessions = new SessionArguments();

  @Override
  public Integer call() {
    sessions.forEach(
        id -> {
          sessions.client().restart(id);
          System.err.println("Restarting " + id + ".");
        });
    return 0;
  }
}
