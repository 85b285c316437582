package dev.drover.launcher.server;

import dev.drover.launcher.program.UsageException;
import dev.drover.platform.config.Config;
import dev.drover.platform.kafka.KafkaSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The address of Kafka. */
public final class KafkaOption {
  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      defaultValue = "${env:DROVER_KAFKA}",
      description = "Kafka's bootstrap servers (DROVER_KAFKA, kafka.bootstrap).")
  private @Nullable String bootstrap;

  /** As if the option had been given this value. */
  public static KafkaOption of(@Nullable String bootstrap) {
    KafkaOption option = new KafkaOption();
    option.bootstrap = bootstrap;
    return option;
  }

  /** Empty if neither this option nor the file gives an address. */
  public Optional<KafkaSettings> in(Config config) {
    KafkaSettings file = config.kafka();
    return Optional.of(
            bootstrap == null || bootstrap.isEmpty() ? file : file.at(bootstrap, file.properties()))
        .filter(settings -> !settings.bootstrap().isEmpty());
  }

  /** As {@link #in}, or else the embedded broker of the server that runs on this machine. */
  public Optional<KafkaSettings> orEmbedded(ServerOptions server) {
    return in(server.config()).or(() -> ServerInfo.find(server.data()).map(ServerInfo::kafka));
  }

  KafkaSettings required(Config config) {
    return in(config)
        .orElseThrow(
            () ->
                new UsageException(
                    "This service needs Kafka. Pass --kafka HOST:PORT (try: drover broker)."));
  }
}
