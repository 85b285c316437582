package dev.drover.launcher;

import java.util.List;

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

  private Rehearsal() {}

  public static void main(String[] arguments) {
    Main.exit(
        COMMANDS.stream()
            .mapToInt(command -> Main.run(command.split(" ")))
            .filter(status -> status != 0)
            .findFirst()
            .orElse(0));
  }
}
