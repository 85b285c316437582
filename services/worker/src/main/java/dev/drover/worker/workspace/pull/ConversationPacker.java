package dev.drover.worker.workspace.pull;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.SessionWork;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.PreparedCopy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Takes one conversation's files from a checkpoint. There they are whole, and have their secrets
 * masked.
 */
final class ConversationPacker {
  private final PreparedCopy workspace;
  private final Downloads downloads;

  ConversationPacker(PreparedCopy workspace, Downloads downloads) {
    this.workspace = workspace;
    this.downloads = downloads;
  }

  /** Empty if the request does not ask for the conversation. */
  Optional<SessionWork.AgentMemory> pack(WorkerRequest.Pull request, Path temporary) {
    WorkerRequest.Pull.Memory wanted = request.memory();
    CheckpointId latest = request.site().checkpoint();
    if (wanted == null) {
      return Optional.empty();
    }
    if (latest == null) {
      throw missing(wanted);
    }
    Checkpoints checkpoints = new Checkpoints(workspace.store(), workspace.copy().session);
    Manifest manifest = checkpoints.manifest(latest);
    // A fork's first checkpoint has the files under its original's id.
    Manifest.Rename rename =
        requireNonNullElse(
            manifest.rename(), new Manifest.Rename(wanted.conversation(), wanted.conversation()));
    Map<String, Path> files = new TreeMap<>();
    try (Checkpoint checkpoint = checkpoints.open(manifest)) {
      for (Entry entry : checkpoint.entries(Manifest.Area.HOME)) {
        String path = entry.path().replace(rename.from(), rename.to());
        if (entry.kind() == Entry.Kind.FILE && path.contains(wanted.conversation())) {
          Path saved = temporary.resolve(Ids.random());
          Path file = temporary.resolve(Ids.random());
          checkpoint.write(entry, saved, UnaryOperator.identity());
          ConversationFiles.relocate(
              saved, file, manifest.directory(), manifest.directory(), rename);
          files.put(path, file);
        }
      }
    } catch (IOException e) {
      throw Disk.failure("write in", temporary, e);
    }
    if (files.isEmpty()) {
      throw missing(wanted);
    }
    return Optional.of(
        new SessionWork.AgentMemory(
            wanted.agent(),
            wanted.conversation(),
            manifest.directory(),
            downloads.zip("conversation's files", files)));
  }

  private static DroverException missing(WorkerRequest.Pull.Memory wanted) {
    return ErrorCode.NO_CHECKPOINT.exception(
        "The session's last checkpoint has no files of a conversation of '%s'. Pull its work without the conversation."
            .formatted(wanted.agent()));
  }
}
