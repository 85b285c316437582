package dev.drover.launcher.server;

import dev.drover.agent.internal.NativeCli;
import dev.drover.gateway.Gateway;
import dev.drover.gateway.GatewaySettings;
import dev.drover.gateway.imports.MemoryPaths;
import dev.drover.launcher.program.Version;
import dev.drover.model.api.ImportManifest;
import dev.drover.modules.BuiltIns;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.config.Config;
import dev.drover.platform.config.RemoteAgentSettings;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.ServiceDirectory;
import dev.drover.platform.secrets.Keyring;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** One server process: what it has opened, and its end by a signal or by a fatal failure. */
final class ServerProcess {
  private final ServerOptions options;
  private final Resources resources = new Resources();
  private final CompletableFuture<Void> failed = new CompletableFuture<>();
  private final List<FileChannel> locks = new ArrayList<>();
  private volatile boolean closing;

  final Path data;
  final Config config;
  final RemoteAgentSettings remoteAgent;

  ServerProcess(ServerOptions options) {
    // Some libraries log through the JDK, whose own handler knows nothing of DROVER_LOG_FORMAT.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    this.options = options;
    this.config = options.config();
    this.remoteAgent = options.remoteAgent();
    this.data = options.data();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "drover-shutdown"));
  }

  <T extends AutoCloseable> T own(T resource) {
    return resources.add(resource);
  }

  /**
   * Keeps a lock from being collected, so that it is the last thing that this process lets go of.
   */
  void keepUntilExit(FileChannel lock) {
    locks.add(lock);
  }

  ServiceDirectory claim(String service) {
    return own(ServiceDirectory.claim(data, service));
  }

  /** The name of a service that was given none. */
  static String nameOf(String service, ServiceDirectory directory) {
    return service + "-" + directory.identity().substring(0, 8);
  }

  /**
   * Blocks until the store answers. What passes through on its way to S3 is kept in that directory.
   */
  Blobs blobs(ServiceDirectory directory) {
    return new Blobs(
        own(
            config.blobStoreOfService(
                data, () -> Disk.emptyDirectory(directory.path().resolve("transfers")))),
        config.limits().freeDiskBytes());
  }

  Gateway listen(
      ServiceDirectory directory,
      String host,
      int port,
      @Nullable URI publicUrl,
      String token,
      Keyring keys) {
    // SQLite and zstd unpack native libraries at each start, which a kill would leave in /tmp.
    String libraries = Disk.emptyDirectory(directory.path().resolve("tmp")).toString();
    System.setProperty("org.sqlite.tmpdir", libraries);
    System.setProperty("ZstdTempFolder", libraries);
    GatewaySettings settings =
        new GatewaySettings(
            nameOf("gateway", directory),
            Version.current(),
            host,
            port,
            token,
            config.heartbeat(),
            config.idleTimeout(),
            config.retention(),
            config.limits(),
            remoteAgent,
            config.setup(),
            keys,
            config.prices(),
            publicUrl,
            config.access(),
            config.tracing(),
            config.pollInterval(),
            importableMemory());
    return Gateway.listen(settings, blobs(directory));
  }

  private static MemoryPaths importableMemory() {
    List<NativeCli> clis = BuiltIns.nativeClis(Map.of());
    return (path, conversation) ->
        clis.stream()
            .anyMatch(cli -> cli.isSavedPath(path, conversation, ImportManifest.WORKSPACE));
  }

  /** Whether discovery probes agents that nobody has refreshed. */
  boolean probesUnasked() {
    return config.setup().probeUnasked()
        && !"false".equalsIgnoreCase(System.getenv("DROVER_DISCOVERY_AUTOMATIC"));
  }

  /** What holds secrets, or other sessions' files. */
  List<Path> privatePaths() {
    return Stream.of(
            Stream.of(data), options.file(true).stream(), Stream.ofNullable(config.blobs()))
        .flatMap(paths -> paths)
        .toList();
  }

  /** Runs first when a signal ends the process, and not when a failure does. */
  void beforeSignalledExit(Runnable task) {
    own(
        () -> {
          if (!failed.isDone()) {
            task.run();
          }
        });
  }

  void onFatal(Throwable failure) {
    if (!closing) {
      failed.completeExceptionally(failure);
    }
  }

  /** Prints the line that scripts wait for, and blocks until the process ends. */
  int ready(String line) {
    System.out.println(line);
    options.file(true).ifPresent(file -> System.err.println("Configuration: " + file));
    failed.join();
    return 1;
  }

  private void close() {
    closing = true;
    resources.close();
  }
}
