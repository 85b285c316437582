package dev.drover.launcher.commands;

import dev.drover.client.EventFeed;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Stops a session. */
@Command(
    name = "stop",
    description = "Stop a session for good, and wait until its processes have ended.")
public final class StopCommand implements Callable<Integer> {
  @Mixin private SessionArguments sessions = new SessionArguments();

  @Override
  public Integer call() {
    sessions.together(
        id -> {
          long requested = sessions.client().stop(id).seq();
          return () -> {
            try (EventFeed feed = sessions.client().follow(id, requested)) {
              feed.skipToEnd();
            }
            System.err.println("Stopped " + id + ".");
          };
        });
    return 0;
  }
}
