package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a fork's first checkpoint from one of its original's. It blocks. */
final class ForkCheckpoint {
  private static final Set<Area> MEMORY = Set.of(Area.HOME, Area.STATE);

  private final Blobs blobs;
  private final Checkpoints source;
  private final Checkpoint saved;
  private final boolean isUsers;
  private final Manifest.@Nullable Rename rename;

  /**
   * @param isUsers the original works in a user's own directory
   * @param rename absent if the fork does not get the agent's memory
   */
  ForkCheckpoint(
      Blobs blobs,
      Checkpoints source,
      Checkpoint saved,
      boolean isUsers,
      Manifest.@Nullable Rename rename) {
    this.blobs = blobs;
    this.source = source;
    this.saved = saved;
    this.isUsers = isUsers;
    this.rename = rename;
  }

  /** The home may also hold the conversations of the session's other agents. */
  static boolean hasMemory(Checkpoint checkpoint, @Nullable String conversation) {
    Manifest.Rename earlier = checkpoint.manifest().rename();
    String id = earlier != null ? earlier.from() : conversation;
    return !checkpoint.entries(Area.STATE).isEmpty()
        || (id != null
            && checkpoint.entries(Area.HOME).stream().anyMatch(entry -> entry.path().contains(id)));
  }

  CheckpointId copyTo(SessionId fork) {
    Manifest manifest = saved.manifest();
    if (isUsers && (manifest.git() == null || manifest.git().base() == null)) {
      throw notARepository();
    }
    Set<Area> areas = EnumSet.complementOf(EnumSet.of(Area.TURN_START));
    if (rename == null) {
      areas.removeAll(MEMORY);
    }
    blobs
        .reserve()
        .checkRoomFor(
            areas.stream()
                .flatMap(area -> saved.entries(area).stream())
                .filter(entry -> entry.content() != null)
                .mapToLong(Entry::bytes)
                .sum());
    Checkpoints own = new Checkpoints(blobs.store(), fork);
    return manifest.contents() != null
        ? own.adopt(saved, areas, rename)
        : own.adoptFormat1(source, inFormat1(manifest, areas));
  }

  /** Of a user's own directory, format 1 holds no files, and only a patch against the base. */
  private Manifest inFormat1(Manifest manifest, Set<Area> areas) {
    Stream<Manifest.Item> start =
        isUsers
            ? Stream.of(
                    manifest.gitItem(Manifest.PATCH).orElseThrow(ForkCheckpoint::notARepository))
                .map(patch -> Records.with(patch, "path", Manifest.START))
            : Stream.empty();
    Manifest.Git git = manifest.git();
    return new Manifest(
        manifest.v(),
        manifest.id(),
        manifest.time(),
        manifest.directory(),
        isUsers ? new Manifest.Git(requireNonNull(git).base(), git.base(), null) : git,
        Stream.concat(manifest.items().stream().filter(item -> areas.contains(item.area())), start)
            .toList(),
        manifest.deleted(),
        manifest.chunks(),
        manifest.packed(),
        0,
        rename,
        null);
  }

  private static DroverException notARepository() {
    return ErrorCode.NOT_A_REPOSITORY.exception(
        "The session works in your own directory, whose files are saved only as changes to a git commit, and this turn has none. Use a repository, or scratch.");
  }
}
