package dev.drover.worker.workspace.diff;

import dev.drover.platform.diff.Selection;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The patch that a checkpoint of format 1 stores. */
public final class Patches {
  private Patches() {}

  /** Writes all that differs from the base, or from nothing. */
  public static void write(Git git, @Nullable String base, Path temporary, Path patch) {
    try {
      Files.move(
          new LiveComparison(git, temporary, Selection.WHOLE_PATCH).against(base).patch(null),
          patch);
    } catch (IOException e) {
      throw Disk.failure("write", patch, e);
    }
  }
}
