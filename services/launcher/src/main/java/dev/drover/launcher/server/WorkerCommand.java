package dev.drover.launcher.server;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.Catalog;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.launcher.catalog.CatalogBuilder;
import dev.drover.platform.disk.ServiceDirectory;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.secrets.Keyring;
import dev.drover.worker.Worker;
import dev.drover.worker.agents.WorkerSettings;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A worker alone. */
@Command(name = "worker", description = "Run a worker.")
public final class WorkerCommand implements Callable<Integer> {
  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private KafkaOption kafka = new KafkaOption();
  @Mixin private WorkerOptions worker = new WorkerOptions();

  @Mixin private ProbeServer probes = new ProbeServer();

  @Option(
      names = "--drain-timeout",
      paramLabel = "TIME",
      defaultValue = "${env:DROVER_DRAIN_TIMEOUT}",
      description =
          "How long SIGTERM waits for running turns (DROVER_DRAIN_TIMEOUT, worker.drainTimeout; default: 5m).")
  private @Nullable Duration drainTimeout;

  @Override
  public Integer call() {
    ServerProcess process = new ServerProcess(server);
    KafkaSettings kafkaSettings = kafka.required(process.config);
    Catalog catalog = CatalogBuilder.catalog(process.config, process.remoteAgent);
    ServiceDirectory directory = process.claim("worker");
    WorkerSettings settings =
        worker.settings(
            process,
            ServerProcess.nameOf("worker", directory),
            server.givenKeys().orElse(Keyring.NONE),
            false);
    probes.listen();
    ProcessEngine engine = process.own(Worker.prepareEngine(directory));
    worker.checkSandbox(settings, catalog, engine);
    Cluster cluster = process.own(Cluster.connect(kafkaSettings));
    Worker started =
        process.own(
            Worker.start(
                settings,
                catalog,
                engine,
                directory.path(),
                process.blobs(directory),
                cluster,
                process::onFatal));
    process.beforeSignalledExit(
        () -> started.drain(requireNonNullElse(drainTimeout, process.config.drainTimeout())));
    probes.readyWhen(started::isReady);
    return process.ready("The worker is ready as " + settings.id());
  }
}
