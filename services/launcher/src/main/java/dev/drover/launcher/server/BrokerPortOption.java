package dev.drover.launcher.server;

import dev.drover.launcher.program.UsageException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A fixed port for the broker inside {@code serve}. */
final class BrokerPortOption {
  static final String FLAG = "--broker-port";

  @Option(
      names = FLAG,
      paramLabel = "PORT",
      defaultValue = "${env:DROVER_BROKER_PORT}",
      description =
          "Keep the embedded Kafka broker on this loopback port, with one password across restarts (DROVER_BROKER_PORT; default: a free port).")
  private @Nullable Integer port;

  /** Empty if any free port will do. */
  Optional<Integer> fixed() {
    if (port != null && (port < 0 || port > 65_535)) {
      throw new UsageException(FLAG + " must be from 0 to 65535.");
    }
    return Optional.ofNullable(port).filter(number -> number != 0);
  }
}
