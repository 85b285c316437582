package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.event.RewindScope;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Content;
import dev.drover.platform.checkpoint.Contents;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.checkpoint.Packer;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Stores the checkpoint that a rewind leads to: the files of one checkpoint, and the agents' memory
 * of the same or of another. It goes on with the latest one's generation, and so stores only the
 * chunks that the latest lacks.
 */
public final class RewindCheckpoint {
  private static final Set<Area> FILES = Set.of(Area.WORK, Area.GIT, Area.BASE, Area.CURRENT_BASE);

  private final Checkpoints checkpoints;
  private final Path temporary;

  public RewindCheckpoint(Checkpoints checkpoints, Path temporary) {
    this.checkpoints = checkpoints;
    this.temporary = temporary;
  }

  public void store(
      CheckpointId id, CheckpointId latestId, CheckpointId targetId, RewindScope what) {
    // Once the log has this checkpoint, the worker's copy is replaced with it.
    checkpoints.checkIsStored(targetId);
    try (Checkpoint latest = checkpoints.open(latestId);
        Checkpoint target = checkpoints.open(targetId)) {
      latest.checkCanRewind();
      target.checkCanRewind();
      try (Packer packer = checkpoints.packerAfter(latest)) {
        checkpoints.put(
            manifestOf(
                id,
                what.hasFiles() ? target : latest,
                what.hasConversation() ? target : latest,
                latest.manifest().edited(),
                packer));
      }
    }
  }

  private Manifest manifestOf(
      CheckpointId id, Checkpoint files, Checkpoint memory, long edited, Packer packer) {
    Contents theirs = requireNonNull(files.manifest().contents());
    String directory = files.manifest().directory();
    Map<Area, List<Entry>> areas = new EnumMap<>(Area.class);
    theirs.listings().keySet().stream()
        .filter(FILES::contains)
        .forEach(area -> areas.put(area, copyOf(files, area, packer)));
    areas.put(Area.STATE, copyOf(memory, Area.STATE, packer));
    areas.put(
        Area.HOME,
        memory.manifest().directory().equals(directory)
            ? copyOf(memory, Area.HOME, packer)
            : memory.entries(Area.HOME).stream()
                .filter(entry -> entry.kind() == Entry.Kind.FILE)
                .map(entry -> relocated(entry, memory, directory, packer))
                .toList());
    Map<Area, Content> listings = packer.list(areas);
    return Manifest.of(
        id,
        files.manifest().time(),
        directory,
        files.manifest().git(),
        edited,
        memory.manifest().rename(),
        new Contents(
            theirs.base(),
            theirs.checkouts(),
            theirs.currentBase(),
            theirs.autoCrlf(),
            listings,
            packer.flush()));
  }

  private static List<Entry> copyOf(Checkpoint source, Area area, Packer packer) {
    return source.entries(area).stream().map(entry -> packer.copy(entry, source)).toList();
  }

  /** A manifest names one directory, and the session has moved between its two sources. */
  private Entry relocated(Entry entry, Checkpoint source, String directory, Packer packer) {
    String former = source.manifest().directory();
    Path saved = temporary.resolve(Ids.random());
    Path moved = temporary.resolve(Ids.random());
    try {
      source.write(entry, saved, UnaryOperator.identity());
      ConversationFiles.relocate(saved, moved, former, directory, null);
      try (InputStream in = Files.newInputStream(moved)) {
        String path = ConversationFiles.relocate(entry.path(), former, directory);
        return packer.add(
            new Entry(
                path, entry.kind(), entry.mode(), Files.size(moved), entry.modified(), null, null),
            in);
      }
    } catch (IOException e) {
      throw Disk.failure("write", moved, e);
    } finally {
      Disk.delete(saved);
      Disk.delete(moved);
    }
  }
}
