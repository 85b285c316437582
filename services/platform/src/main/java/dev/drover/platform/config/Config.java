package dev.drover.platform.config;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.usage.Prices;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.blobs.S3Settings;
import dev.drover.platform.blobs.S3Store;
import dev.drover.platform.kafka.KafkaSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a configuration file says, with defaults for what it does not.
 *
 * @param heartbeat how often the gateway checks that a streaming client is still there
 * @param drainTimeout how long a worker that is told to end waits for running turns
 * @param secretVariables variables that the file takes secrets from, which agents do not inherit
 * @param publicUrl where browsers on other machines reach the gateway
 * @param pollInterval between two polls of a followed pull request, while something happens
 */
public record Config(
    List<AgentConfig> agents,
    List<Path> plugins,
    String host,
    int port,
    Duration heartbeat,
    @Nullable String workerId,
    int slots,
    Map<String, String> labels,
    Duration drainTimeout,
    WorkspaceSettings workspaces,
    @Nullable Path blobs,
    @Nullable S3Settings s3,
    Retention retention,
    KafkaSettings kafka,
    IdleTimeouts idleTimeout,
    Limits limits,
    SetupSettings setup,
    Set<String> secretVariables,
    Prices prices,
    @Nullable URI publicUrl,
    AccessSettings access,
    @Nullable TracingSettings tracing,
    Duration pollInterval) {

  /** The gateway's, unless another is set. */
  public static final int USUAL_PORT = 5243;

  /** The configuration with no file. */
  public static Config defaults() {
    return ConfigFile.parse("", Path.of("drover.yaml"), Map.of());
  }

  /**
   * Opens the blob store, and blocks until it answers.
   *
   * @param transfers gives the directory for what passes through on its way to or from S3
   */
  public ObjectStore blobStore(Path data, Supplier<Path> transfers) {
    return s3 == null
        ? new DirectoryStore(requireNonNullElse(blobs, data.resolve("blobs")))
        : S3Store.connect(s3, transfers.get());
  }

  /**
   * The same for a service. It remembers a directory that may be a mount, so that a start while
   * that is away does not begin a new store in its place.
   */
  public ObjectStore blobStoreOfService(Path data, Supplier<Path> transfers) {
    return s3 == null && blobs != null
        ? new DirectoryStore(blobs, data.resolve("blob-directory"))
        : blobStore(data, transfers);
  }
}
