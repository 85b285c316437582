package dev.drover.launcher;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Starts a server and runs the common commands against it, so that the JVM can record their classes
 * for an archive. The home directory must be an empty one.
 */
public final class Rehearsal {
  /** {@code s_} names the only session, which the server has run by then. */
  private static final List<String> COMMANDS =
      List.of(
          "serve --rehearse --port=0 --config=/dev/null",
          "logs s_",
          "run echo hello --scratch --detach",
          "sessions",
          "sessions --json",
          "status",
          "workers",
          "agents",
          "usage");

  private static final int PATIENCE_MINUTES = 10;

  private Rehearsal() {}

  public static void main(String[] arguments) {
    // A user's first command waits for the rehearsal, so one that hangs must end.
    CompletableFuture.delayedExecutor(PATIENCE_MINUTES, TimeUnit.MINUTES)
        .execute(
            () -> {
              System.err.println("The rehearsal did not end in " + PATIENCE_MINUTES + " minutes.");
              Runtime.getRuntime().halt(1);
            });
    Main.exit(
        COMMANDS.stream()
            .mapToInt(command -> Main.run(command.split(" ")))
            .filter(status -> status != 0)
            .findFirst()
            .orElse(0));
  }
}
