package dev.drover.worker.limits;

import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * How much a session has added to a user's own directory. It is kept in a file, so that it lasts
 * while the session has no process. Not thread-safe.
 */
final class DirectoryGrowth {
  /** {@code grown} is negative if the session has deleted more than it added. */
  private record Stored(long size, long grown) {}

  private final Path directory;
  private final List<Path> excluded;
  private final Path file;
  private @Nullable Stored last;

  /**
   * {@code droversOwn} grow with every session, and so are left out if they lie in the directory.
   */
  DirectoryGrowth(Path directory, List<Path> droversOwn, Path file) {
    this.directory = directory;
    this.excluded =
        droversOwn.stream()
            .filter(path -> path.startsWith(directory) && !path.equals(directory))
            .toList();
    this.file = file;
  }

  /**
   * Blocks. Returns the growth in bytes.
   *
   * @param bySession the session has run since the last call. Otherwise people made the change:
   *     what they added is not the session's, and what they deleted is taken to have been.
   */
  long measure(boolean bySession) {
    long size = Du.bytesIn(directory, excluded);
    Stored before = last != null ? last : stored().orElse(new Stored(size, 0));
    long change = size - before.size();
    long grown =
        bySession ? before.grown() + change : Math.max(0, before.grown() + Math.min(0, change));
    Stored now = new Stored(size, grown);
    if (!now.equals(last)) {
      last = now;
      store(now);
    }
    return grown;
  }

  private Optional<Stored> stored() {
    try {
      return Optional.of(file)
          .filter(Files::exists)
          .map(found -> Json.read(Disk.read(found), Stored.class));
    } catch (MalformedJsonException damaged) {
      return Optional.empty();
    }
  }

  /** On a full disk the limit matters most, so this failure must not stop the measuring. */
  private void store(Stored now) {
    try {
      Disk.writeAtomically(file, Json.bytes(now), false);
    } catch (DroverException e) {
      LoggerFactory.getLogger(DirectoryGrowth.class)
          .warn("A directory's growth is not stored. {}", e.getMessage());
    }
  }
}
