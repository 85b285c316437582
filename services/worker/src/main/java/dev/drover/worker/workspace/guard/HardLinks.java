package dev.drover.worker.workspace.guard;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.worktree.GitFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Gives a repository its own copy of each object file that it shares with another. */
final class HardLinks {
  private HardLinks() {}

  /** The copy of a stopped worktree session links them, and so does a local {@code git clone}. */
  static void separate(Path gitDirectory) {
    for (Path store : List.of(gitDirectory.resolve("objects"), gitDirectory.resolve("lfs"))) {
      if (Files.isDirectory(store, NOFOLLOW_LINKS)) {
        GitFiles.filesUnder(store).forEach(name -> separateFile(FileNames.resolve(store, name)));
      }
    }
  }

  private static void separateFile(Path file) {
    Path draft = file.resolveSibling("tmp_" + Ids.random());
    try {
      if ((int) Files.getAttribute(file, "unix:nlink", NOFOLLOW_LINKS) > 1) {
        Files.copy(file, draft, StandardCopyOption.COPY_ATTRIBUTES, NOFOLLOW_LINKS);
        try (FileChannel written = FileChannel.open(draft)) {
          written.force(true);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (NoSuchFileException repackedMeanwhile) {
      // The new pack is the repository's alone.
    } catch (IOException e) {
      throw Disk.failure("copy", file, e);
    } finally {
      Disk.delete(draft);
    }
  }
}
