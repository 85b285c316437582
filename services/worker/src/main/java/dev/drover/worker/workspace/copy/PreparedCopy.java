package dev.drover.worker.workspace.copy;

import dev.drover.platform.blobs.ObjectStore;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Path;

/** A session's prepared workspace, as one job has it. */
public record PreparedCopy(
    LocalCopy copy, LocalCopy.Metadata metadata, CommandRunner commands, ObjectStore store) {
  public Path directory() {
    return Path.of(metadata.directory());
  }

  /** See {@link CommandRunner#uncancellable}. */
  public PreparedCopy uncancellable() {
    return new PreparedCopy(copy, metadata, commands.uncancellable(), store);
  }

  /** In the workspace. */
  public Git git() {
    return copy.git(metadata, commands);
  }
}
