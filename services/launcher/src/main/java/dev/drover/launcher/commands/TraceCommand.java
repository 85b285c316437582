package dev.drover.launcher.commands;

import dev.drover.launcher.server.KafkaOption;
import dev.drover.launcher.server.ServerOptions;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.kafka.KafkaSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Prints a session's log as Kafka and the blob store have it. Given a whole id, it needs no
 * gateway.
 */
@Command(
    name = "trace",
    description =
        "Print a session's raw log straight from Kafka and the blob store, with rejected records, timings and outages.")
public final class TraceCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();
  @Mixin private KafkaOption kafka = new KafkaOption();

  @Option(names = "--json", description = "Print each record as a line of JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    ServerOptions server = session.gatewayOptions.server;
    KafkaSettings settings =
        kafka
            .orEmbedded(server)
            .orElseThrow(
                () ->
                    ErrorCode.KAFKA_UNREACHABLE.exception(
                        "A trace is read from Kafka. Start the server with 'drover up', or pass --kafka HOST:PORT. With only a token, use the dashboard's trace."));
    SessionId id = session.id();
    Path transfers = Files.createTempDirectory("drover-trace");
    try (ObjectStore blobs = blobStore(server, transfers)) {
      TracePrinter.print(settings, blobs, id, json);
    } finally {
      Disk.delete(transfers);
    }
    return 0;
  }

  /**
   * Null if it cannot be reached, or no service has used it. Kafka alone may still have all of the
   * session.
   */
  private static @Nullable ObjectStore blobStore(ServerOptions server, Path transfers) {
    try {
      ObjectStore store = server.config().blobStore(server.data(), () -> transfers);
      if (BlobStoreId.readFrom(store).isPresent()) {
        return store;
      }
      store.close();
      return null;
    } catch (DroverException e) {
      System.err.println("Only Kafka's records are shown. " + e.getMessage());
      return null;
    }
  }
}
