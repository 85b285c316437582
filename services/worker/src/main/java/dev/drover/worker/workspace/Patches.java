package dev.drover.worker.workspace;

import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads a working tree as git would commit it, with an index of its own so that the user's stays as
 * it is.
 */
final class Patches {
  private Patches() {}

  /**
   * Stores the tree in the repository, and returns its id. {@code temporary} is an empty directory.
   */
  static String writeTree(Git git, Path temporary) {
    return WorkingTree.toCommit(git, temporary).write();
  }

  /**
   * Writes all that differs from the base, or from nothing, and adds no object to the repository.
   */
  static void write(Git git, @Nullable String base, Path temporary, Path patch) {
    try {
      Files.move(new LiveComparison(git, temporary).against(base).patch(null), patch);
    } catch (IOException e) {
      throw Disk.failure("write", patch, e);
    }
  }

  static void borrowObjects(Path objects, Git lender) {
    Path alternates = Disk.privateDirectory(objects.resolve("info")).resolve("alternates");
    try {
      Files.writeString(alternates, lender.pathOf("objects") + "\n");
    } catch (IOException e) {
      throw Disk.failure("write", alternates, e);
    }
  }
}
