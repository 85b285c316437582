package dev.drover.platform.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a blob store calls itself. The first service to use the store writes a random id into it, so
 * services that read the same id share one store, whatever path or address each has for it.
 */
public final class BlobStoreId implements AutoCloseable {
  public static final String KEY = "id";
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final Logger LOG = LoggerFactory.getLogger(BlobStoreId.class);

  private final ObjectStore store;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-blob-store-id"));
  private volatile @Nullable String latest;

  private BlobStoreId(ObjectStore store) {
    this.store = store;
  }

  /**
   * Blocks for a first reading, and reads again from time to time: often at first, as two services
   * that start together may each write an id, of which one stays.
   */
  public static BlobStoreId watch(ObjectStore store) {
    BlobStoreId id = new BlobStoreId(store);
    id.refresh(FIRST_PAUSE);
    return id;
  }

  /** Blocks. Empty if the store has no id. */
  public static Optional<String> readFrom(ObjectStore store) {
    return store.read(KEY).map(id -> new String(id, UTF_8).strip()).filter(Ids::isWellFormed);
  }

  /** For a store that had an id, and shows none or another now. */
  public static DroverException missingFrom(ObjectStore store) {
    return ErrorCode.BLOB_STORE_ERROR.exception(
        "The blob store %s does not show its id in the object '%s'. Check that it is there, and is the same store."
            .formatted(store, KEY));
  }

  /** The last that was read, which an outage does not change. Null until there has been one. */
  public @Nullable String latest() {
    return latest;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void refresh(Duration pause) {
    try {
      // A store that has lost its id may be an empty mount point, and must not get a new one.
      latest = readFrom(store).orElseGet(() -> latest == null ? createIn(store) : latest);
    } catch (RuntimeException e) {
      LOG.debug("The blob store's id cannot be read", e);
    }
    Duration next = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    thread.schedule(() -> refresh(next), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** The services of one process start together, and take turns here. */
  private static synchronized String createIn(ObjectStore store) {
    if (readFrom(store).isEmpty()) {
      store.put(KEY, (Ids.random() + "\n").getBytes(UTF_8));
    }
    return readFrom(store).orElseThrow();
  }
}
