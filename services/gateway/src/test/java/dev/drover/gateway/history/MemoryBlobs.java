package dev.drover.gateway.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.ObjectStore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/** A blob store in memory, which can be away. */
public final class MemoryBlobs implements ObjectStore {
  public static final String ID = "blobs1";
  public final Map<String, byte[]> objects =
      new ConcurrentSkipListMap<>(Map.of(BlobStoreId.KEY, ID.getBytes(UTF_8)));
  public volatile boolean away;

  @Override
  public void put(String key, byte[] bytes) {
    reach().put(key, bytes);
  }

  @Override
  public Optional<byte[]> read(String key) {
    return Optional.ofNullable(reach().get(key));
  }

  @Override
  public void list(String prefix, Consumer<Listed> visitor) {
    reach().keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .forEach(key -> visitor.accept(new Listed(key, Instant.MIN)));
  }

  @Override
  public void delete(String key) {
    reach().remove(key);
  }

  @Override
  public Path newDraft() {
    throw new UnsupportedOperationException("Stretches need no file");
  }

  @Override
  public void put(String key, Path draft) {
    throw new UnsupportedOperationException("Stretches need no file");
  }

  @Override
  public Optional<Fetched> fetch(String key) {
    throw new UnsupportedOperationException("Stretches need no file");
  }

  private Map<String, byte[]> reach() {
    if (away) {
      throw ErrorCode.BLOB_STORE_ERROR.exception("The blob store is away.");
    }
    return objects;
  }
}
