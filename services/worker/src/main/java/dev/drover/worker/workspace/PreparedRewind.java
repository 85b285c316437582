package dev.drover.worker.workspace;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.RewindScope;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A note that this copy was saved for a rewind. If the log accepts that rewind, the copy keeps what
 * a plain restore would delete.
 *
 * @param before the checkpoint that it was saved as
 */
record PreparedRewind(CheckpointId before, RewindScope what) {
  /** The one that leads to that checkpoint. */
  static Optional<PreparedRewind> read(LocalCopy copy, CheckpointId after) {
    return Optional.of(fileOf(copy, after))
        .filter(Files::exists)
        .map(file -> Json.read(Disk.read(file), PreparedRewind.class));
  }

  void write(LocalCopy copy, CheckpointId after) {
    Disk.privateDirectory(copy.cache());
    Disk.writeAtomically(fileOf(copy, after), Json.bytes(this), false);
  }

  static void delete(LocalCopy copy, CheckpointId after) {
    Disk.delete(fileOf(copy, after));
  }

  /** Whether the copy has not been saved or restored since. */
  boolean isOf(LocalCopy.Metadata metadata) {
    return metadata.saved() != null && metadata.saved().id().equals(before);
  }

  private static Path fileOf(LocalCopy copy, CheckpointId after) {
    return copy.cache().resolve("rewind-" + after + ".json");
  }
}
