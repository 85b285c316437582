package dev.drover.launcher.server;

import dev.drover.launcher.program.UsageException;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** The flag that turns on a sandbox, its egress proxy and a session's limits together. */
final class ConfineOption {
  static final String FLAG = "--confine";
  private static final String VARIABLE = "DROVER_CONFINE";

  // With the variable as its default, picocli would have the flag turn it off.
  @Option(
      names = FLAG,
      description =
          "Run agents in a sandbox that reaches only their models and the package registries, asks about other hosts, and has limits (DROVER_CONFINE=true).")
  private boolean given;

  boolean isOn() {
    return given || isOnIn(System.getenv());
  }

  /** A value that is misspelled must not leave agents unconfined. */
  static boolean isOnIn(Map<String, String> environment) {
    return switch (environment.getOrDefault(VARIABLE, "").strip().toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0", "" -> false;
      default -> throw new UsageException(VARIABLE + " must be true or false.");
    };
  }
}
