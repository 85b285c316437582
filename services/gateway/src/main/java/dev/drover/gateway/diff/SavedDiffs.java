package dev.drover.gateway.diff;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Contents;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.diff.Bases;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.Selection;
import dev.drover.platform.diff.Selection.Purpose;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The patch, the list of changes and the changed files that one checkpoint can give. Every method
 * blocks.
 */
public final class SavedDiffs {
  /**
   * What a checkpoint says.
   *
   * @param exact false if the session's worker could say more
   */
  public record Answer<T>(T value, boolean exact) {}

  /**
   * What is asked of a checkpoint.
   *
   * @param unchanged the scope's turn changed nothing, and named an earlier turn's checkpoint
   * @param since an earlier checkpoint to compare with, in place of a base
   */
  public record Question(
      SessionId session,
      CheckpointId checkpoint,
      DiffScope scope,
      boolean unchanged,
      @Nullable CheckpointId since) {
    Area from() {
      if (scope.turn() != null || since != null) {
        return Area.TURN_START;
      }
      return scope.base() == DiffScope.Base.CURRENT ? Area.CURRENT_BASE : Area.BASE;
    }
  }

  private final Blobs blobs;

  public SavedDiffs(Blobs blobs) {
    this.blobs = blobs;
  }

  public Answer<Blob> patch(Question asked) {
    try (Checkpoint checkpoint = open(asked)) {
      Optional<Entry> stored =
          checkpoint.manifest().contents() == null && asked.scope().asksForAll()
              ? checkpoint.entry(Area.GIT, Manifest.PATCH)
              : Optional.empty();
      if (stored.isPresent()) {
        return new Answer<>(copyOf(asked.session(), checkpoint, stored.get()), true);
      }
      if (isEmpty(asked, checkpoint)) {
        return new Answer<>(blobs.put(asked.session(), new byte[0], Comparison.PATCH_TYPE), true);
      }
      return compare(
          asked,
          checkpoint,
          Purpose.PATCH,
          comparison ->
              blobs.adopt(
                  asked.session(), comparison.patch(asked.scope().path()), Comparison.PATCH_TYPE));
    }
  }

  public Answer<WorkspaceChanges> changes(Question asked) {
    try (Checkpoint checkpoint = open(asked)) {
      Bases bases = basesOf(checkpoint.manifest());
      DiffScope scope = asked.scope();
      return isEmpty(asked, checkpoint)
          ? new Answer<>(bases.list(scope, List.of()), true)
          : compare(
              asked,
              checkpoint,
              Purpose.LIST,
              comparison -> bases.list(scope, comparison.files(scope.path())));
    }
  }

  /** The question's scope names one file. */
  public Answer<Blob> content(Question asked, DiffScope.Side side) {
    String path = requireNonNull(asked.scope().path());
    try (Checkpoint checkpoint = open(asked)) {
      if (isEmpty(asked, checkpoint)) {
        throw Comparison.notAChangedFile(path);
      }
      return compare(
          asked,
          checkpoint,
          Purpose.CONTENT,
          comparison ->
              blobs.put(asked.session(), comparison.content(path, side), Comparison.CONTENT_TYPE));
    }
  }

  static Bases basesOf(Manifest manifest) {
    Contents contents = manifest.contents();
    String first = manifest.git() == null ? null : manifest.git().base();
    return new Bases(
        first, contents == null || contents.currentBase() == null ? first : contents.currentBase());
  }

  private Checkpoint open(Question asked) {
    Checkpoints all = new Checkpoints(blobs.store(), asked.session());
    if (asked.since() == null) {
      return all.open(asked.checkpoint());
    }
    try (Checkpoint earlier = all.open(asked.since())) {
      if (earlier.manifest().contents() == null) {
        throw ErrorCode.NO_CHECKPOINT.exception(
            "The fork began with a checkpoint of an earlier release, which cannot be compared. Ask for another base.");
      }
      Checkpoint later = all.open(asked.checkpoint());
      try {
        later.startTurnAt(earlier);
      } catch (RuntimeException e) {
        later.close();
        throw e;
      }
      return later;
    }
  }

  /** Throws if the checkpoint cannot tell. */
  private static boolean isEmpty(Question asked, Checkpoint checkpoint) {
    if (checkpoint.manifest().contents() == null && !asked.unchanged()) {
      throw ErrorCode.NO_CHECKPOINT.exception(
          "The checkpoint was saved in the format of an earlier release, which holds only the session's whole diff. Ask for that.");
    }
    if (checkpoint.manifest().contents() != null && !checkpoint.isComparable()) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The session's workspace was not a git repository when it began. Start a session in one.");
    }
    return asked.unchanged() || checkpoint.differences(asked.from(), Area.WORK).isEmpty();
  }

  private <T> Answer<T> compare(
      Question asked, Checkpoint checkpoint, Purpose purpose, Function<Comparison, T> reading) {
    Path directory = Disk.privateDirectory(blobs.store().newDraft().toAbsolutePath());
    try {
      SavedComparison saved =
          SavedComparison.of(
              checkpoint,
              asked.from(),
              new Selection(asked.scope().path(), purpose),
              directory,
              blobs.reserve());
      return new Answer<>(reading.apply(saved.comparison()), saved.exact());
    } finally {
      Disk.delete(directory);
    }
  }

  private Blob copyOf(SessionId session, Checkpoint checkpoint, Entry patch) {
    Path draft = blobs.store().newDraft();
    try {
      blobs.reserve().checkRoomFor(patch.bytes());
      checkpoint.write(patch, draft, UnaryOperator.identity());
      return blobs.adopt(session, draft, Comparison.PATCH_TYPE);
    } finally {
      Disk.delete(draft);
    }
  }
}
