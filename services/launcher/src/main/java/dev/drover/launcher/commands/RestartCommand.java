package dev.drover.launcher.commands;

import dev.drover.model.SessionId;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Replaces a session's process. */
@Command(
    name = "restart",
    description =
        "Interrupt any turn, and end the agent's process. The next prompt starts a new one. What was allowed for the session is asked again.")
public final class RestartCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Override
  public Integer call() {
    SessionId id = session.id();
    session.client().restart(id);
    System.err.println("Restarting " + id + ".");
    return 0;
  }
}
