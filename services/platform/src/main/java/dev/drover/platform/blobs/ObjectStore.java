package dev.drover.platform.blobs;

import dev.drover.model.DroverException;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Whole files by key. A key is a relative path with slashes. Failures are {@link DroverException}s.
 */
public interface ObjectStore extends AutoCloseable {
  /** One object in a listing. */
  record Listed(String key, Instant modified) {}

  /** An object on the local disk, until this is closed. */
  record Fetched(Path file, boolean temporary) implements AutoCloseable {
    @Override
    public void close() {
      if (temporary) {
        Disk.delete(file);
      }
    }
  }

  /** A free name on the local disk, at which to write a file for {@link #put}. */
  Path newDraft();

  /**
   * Takes the draft away, and returns once the object is durable. Readers see all of it or none.
   */
  void put(String key, Path draft);

  Optional<Fetched> fetch(String key);

  /** Visits the objects under a prefix that ends in a slash. Those of one folder come together. */
  void list(String prefix, Consumer<Listed> visitor);

  /** Does nothing if there is no such object. */
  void delete(String key);

  @Override
  default void close() {}

  default void put(String key, byte[] bytes) {
    Path draft = newDraft();
    try {
      Files.write(draft, bytes);
      put(key, draft);
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
    }
  }

  /** For an object that is small enough to hold in memory. */
  default Optional<byte[]> read(String key) {
    return fetch(key)
        .map(
            object -> {
              try (object) {
                return Disk.read(object.file());
              }
            });
  }

  /** Like {@link #put}, but leaves the file where it is. */
  default void copy(Path file, String key) {
    Path draft = newDraft();
    try {
      Files.copy(file, draft);
      // The copy of a read-only file is read-only, and could not be forced to the disk.
      draft.toFile().setWritable(true);
      put(key, draft);
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
    }
  }
}
