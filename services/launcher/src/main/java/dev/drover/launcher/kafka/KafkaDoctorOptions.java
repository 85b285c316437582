package dev.drover.launcher.kafka;

import dev.drover.launcher.program.UsageException;
import dev.drover.launcher.server.KafkaOption;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.launcher.server.WorkerOptions;
import dev.drover.model.json.Json;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.members.Role;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which {@code doctor} examines Kafka, and not a gateway. */
public final class KafkaDoctorOptions {
  @Option(
      names = "--kafka",
      arity = "0..1",
      paramLabel = "HOST:PORT",
      description =
          "Try Kafka's connection, topics and rights instead, with no gateway (default address: DROVER_KAFKA, kafka.bootstrap).")
  private @Nullable String bootstrap;

  @Option(
      names = "--service",
      paramLabel = "SERVICE",
      split = ",",
      description =
          "With --kafka: try only the rights of a gateway, worker or discovery (default: all three).")
  private List<Role> services = new ArrayList<>();

  @Option(
      names = "--worker",
      paramLabel = "NAME",
      split = ",",
      description =
          "With --kafka: try the inbox of the worker with this --id (default: those that exist).")
  private List<String> workers = new ArrayList<>();

  public boolean isAsked() {
    if (bootstrap == null && !(services.isEmpty() && workers.isEmpty())) {
      throw new UsageException("--service and --worker need --kafka.");
    }
    return bootstrap != null;
  }

  /** Prints the report, and returns the exit code. */
  public int run(ServerOptions server, boolean json) {
    String given =
        bootstrap == null || bootstrap.isEmpty() ? System.getenv("DROVER_KAFKA") : bootstrap;
    KafkaSettings settings =
        KafkaOption.of(given)
            .orEmbedded(server)
            .orElseThrow(
                () ->
                    new UsageException(
                        "Say which Kafka to try: pass --kafka HOST:PORT, or set kafka.bootstrap."));
    KafkaReport report =
        KafkaDoctor.examine(
            settings,
            services.isEmpty() ? List.of(Role.values()) : services,
            workers.stream().map(WorkerOptions::checkedId).toList());
    System.out.println(json ? Json.text(report) : report.text());
    return report.problems().isEmpty() ? 0 : 1;
  }
}
