package dev.drover.launcher.imports;

import dev.drover.launcher.pull.ImportedFiles;
import dev.drover.launcher.pull.UserMachine;
import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;

/**
 * Keeps an uploaded archive until the gateway's answer has come. If the answer is lost, a repeat
 * finds here what the session began with, however the files have changed since. An archive goes by
 * the checkpoint that a gateway makes of it, which the session names.
 */
final class PendingImports {
  private static final int MAX_KEPT = 5;

  private final UserMachine user;
  private final String conversation;
  private final Path folder;

  PendingImports(UserMachine user, String conversation) {
    this.user = user;
    this.conversation = conversation;
    this.folder = user.data().resolve("importing");
  }

  /** Comes before the request. The oldest archives that were never settled make room. */
  void keep(CheckpointId checkpoint, Path archive) {
    Disk.children(Disk.privateDirectory(folder)).stream()
        .sorted(Comparator.comparingLong((Path file) -> file.toFile().lastModified()).reversed())
        .skip(MAX_KEPT - 1)
        .forEach(Disk::delete);
    Path draft = folder.resolve(Ids.random());
    try {
      Disk.moveDurably(Files.copy(archive, draft), fileOf(checkpoint));
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
    }
  }

  /** Notes for pulls what the session began with, if that archive is still kept. */
  void settle(SessionId session, CheckpointId first, boolean isNew) {
    if (Files.exists(fileOf(first))) {
      ImportedFiles.remember(user, session, fileOf(first), isNew);
      drop(first);
    }
  }

  void drop(CheckpointId checkpoint) {
    Disk.delete(fileOf(checkpoint));
  }

  private Path fileOf(CheckpointId checkpoint) {
    return folder.resolve(
        Ids.digest(FileNames.of(user.directory()), conversation, checkpoint.toString()) + ".zip");
  }
}
