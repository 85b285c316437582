package dev.drover.gateway.monitor;

import dev.drover.gateway.api.Problem;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.api.Health;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.pace.Pace;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an eye on the gateway's disk and on the blob store. Use it on the event loop. */
public final class StorageHealth implements AutoCloseable {
  public static final String DISK_FULL = "disk_full";
  static final String BLOB_STORE = "blob_store_error";

  /** In a whole second, one flooding agent could fill half of the usual reserve. */
  private static final Duration DISK_INTERVAL = Duration.ofMillis(100);

  private static final Duration BLOB_INTERVAL = Duration.ofMinutes(1);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Logger LOG = LoggerFactory.getLogger(StorageHealth.class);

  private final Context context;
  private final Path directory;
  private final long reserve;
  private final Blobs blobs;

  /** One for each, as either may hang. */
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, Daemons.named("drover-storage"));

  private final Map<String, String> troubles = new TreeMap<>();
  private Future<?> probing = Future.succeededFuture();
  private volatile long freeBytes;

  public StorageHealth(Context context, Path directory, long reserve, Blobs blobs, Pace pace) {
    this.context = context;
    this.directory = directory;
    this.reserve = reserve;
    this.blobs = blobs;
    threads.execute(this::measureDisk);
    pace.repeat(threads, DISK_INTERVAL, this::measureDisk);
    context.owner().setPeriodic(BLOB_INTERVAL.toMillis(), id -> probeBlobs());
  }

  public boolean isDiskFull() {
    return troubles.containsKey(DISK_FULL);
  }

  /** Throws a {@link DroverException} if there is no room for more work. */
  public void checkRoom() {
    String trouble = troubles.get(DISK_FULL);
    if (trouble != null) {
      throw new DroverException(DISK_FULL, trouble);
    }
  }

  long freeBytes() {
    return freeBytes;
  }

  List<Health.Trouble> troubles() {
    return troubles.entrySet().stream()
        .map(each -> new Health.Trouble(each.getKey(), each.getValue()))
        .toList();
  }

  /** Never fails. Those who ask while one is under way share it. */
  Future<?> probeBlobs() {
    if (probing.isComplete()) {
      probing =
          Future.fromCompletionStage(CompletableFuture.runAsync(blobs::probe, threads), context);
    }
    return probing
        .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .andThen(done -> note(BLOB_STORE, done.succeeded() ? null : explain(done.cause())))
        .otherwiseEmpty();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private String explain(Throwable failure) {
    return "The blob store fails, so new checkpoints, uploads and large events do too. "
        + (failure instanceof TimeoutException
            ? blobs.store() + " does not answer."
            : Problem.of(failure).detail());
  }

  private void measureDisk() {
    freeBytes = directory.toFile().getUsableSpace();
    String trouble =
        freeBytes >= reserve
            ? null
            : "Less than %d MiB are free at %s, so the gateway takes no new work. Free some space, or delete sessions. The mark is limits.freeDisk."
                .formatted(reserve >> 20, directory);
    context.runOnContext(ignored -> note(DISK_FULL, trouble));
  }

  private void note(String code, @Nullable String trouble) {
    if (trouble != null && troubles.put(code, trouble) == null) {
      LOG.error(trouble);
    } else if (trouble == null && troubles.remove(code) != null) {
      LOG.info("The problem {} is over", code);
    }
  }
}
