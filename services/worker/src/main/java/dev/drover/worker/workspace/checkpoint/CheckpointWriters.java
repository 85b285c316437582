package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.bases.StoredBases;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the format of each checkpoint, and keeps the writers of the sessions that were saved
 * lately. Thread-safe, for one job of a session at a time.
 */
public final class CheckpointWriters {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointWriters.class);

  /** Each path costs about 400 bytes. A writer that is dropped makes its next save slower. */
  private static final int MAX_PATHS = 600_000;

  private final ObjectStore store;
  private final long maxBytes;
  private final BooleanSupplier allReadFormat2;
  private final Cache<SessionId, CheckpointWriter> idle =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .expireAfterWrite(Duration.ofHours(1))
          .maximumWeight(MAX_PATHS)
          .<SessionId, CheckpointWriter>weigher(
              (session, writer) -> Math.min(100 + writer.size(), MAX_PATHS / 2))
          .build();

  public CheckpointWriters(ObjectStore store, long maxBytes, BooleanSupplier allReadFormat2) {
    this.store = store;
    this.maxBytes = maxBytes;
    this.allReadFormat2 = allReadFormat2;
  }

  /** A failure costs only the precision of the turn's diff, and the save will report its cause. */
  public void beginTurn(LocalCopy copy, LocalCopy.Metadata metadata, CommandRunner commands) {
    try {
      if (!needsFormat1(copy, metadata)) {
        with(
            copy,
            metadata,
            commands,
            (writer, git, temporary) -> {
              writer.beginTurn(metadata, git, temporary);
              return true;
            });
      }
    } catch (DroverException e) {
      LOG.debug("The files of {} were not noted before its turn. {}", copy.session, e.getMessage());
    }
  }

  public CheckpointSaved save(
      LocalCopy copy,
      LocalCopy.Metadata metadata,
      CommandRunner commands,
      CheckpointId id,
      ConversationFiles conversation,
      Consumer<Payload> events) {
    if (needsFormat1(copy, metadata)) {
      forget(copy.session);
      return new Format1Writer(copy, metadata, commands, store, maxBytes).save(id, conversation);
    }
    Path home = Path.of(metadata.home());
    List<String> files =
        conversation.filesIn(home).stream()
            .filter(path -> commands.mayTouch(home.resolve(path)))
            .toList();
    return with(
        copy,
        metadata,
        commands,
        (writer, git, temporary) -> writer.save(id, metadata, git, temporary, files, events));
  }

  /** Whether deleting the copy could lose work. */
  public boolean hasUnsavedWork(
      LocalCopy copy, LocalCopy.Metadata metadata, CommandRunner commands) {
    if (metadata.saved() == null || !metadata.isOurs()) {
      return metadata.isOurs();
    }
    try {
      return metadata.saved().contents() == null
          ? new Format1Writer(copy, metadata, commands, store, maxBytes).hasUnsavedWork()
          : with(
              copy,
              metadata,
              commands,
              (writer, git, temporary) -> writer.hasUnsavedWork(metadata, git, temporary));
    } catch (DroverException cannotTell) {
      return true;
    }
  }

  /** Whether the blob store has all that restoring the checkpoint would need. */
  public boolean isStored(SessionId session, CheckpointId id) {
    try {
      new Checkpoints(store, session).checkIsStored(id);
      return true;
    } catch (DroverException e) {
      LOG.warn("The files of {} stay on this worker. {}", session, e.getMessage());
      return false;
    }
  }

  /** If the blob store has lost a clone's base, later checkpoints hold its files instead. */
  public LocalCopy.Metadata withoutLostBase(
      LocalCopy copy, LocalCopy.Metadata metadata, Consumer<Payload> events) {
    Base base = metadata.origin();
    if (base == null || base.stored() == null || !isLost(copy.session, base.stored())) {
      return metadata;
    }
    events.accept(
        Notice.warning(
            "The blob store has lost this clone's base, so its checkpoints now hold the whole repository."));
    forget(copy.session);
    copy.writeBaseFiles(List.of());
    return copy.write(metadata.from(base.withoutStored()));
  }

  /** Call it when the session's copy is removed or replaced. */
  public void forget(SessionId session) {
    idle.invalidate(session);
  }

  /** A store that is away has lost nothing. */
  private boolean isLost(SessionId session, String base) {
    try {
      new StoredBases(store).checkIsStored(session, base);
      return false;
    } catch (DroverException e) {
      return ErrorCode.CHECKPOINT_DAMAGED.matches(e);
    }
  }

  private interface Job<T> {
    T run(CheckpointWriter writer, Git git, Path temporary);
  }

  /** The writer is kept only if the job succeeds. */
  private <T> T with(
      LocalCopy copy, LocalCopy.Metadata metadata, CommandRunner commands, Job<T> job) {
    Git git = copy.git(metadata, commands);
    Path temporary =
        Disk.privateDirectory(commands.checked(copy.temporary().resolve(Ids.random())));
    CheckpointWriter writer = idle.asMap().remove(copy.session);
    try {
      if (writer == null || !writer.follows(metadata)) {
        writer =
            CheckpointWriter.open(
                copy, metadata, git, temporary, new Checkpoints(store, copy.session), maxBytes);
      }
      T result = job.run(writer, git, temporary);
      idle.put(copy.session, writer);
      return result;
    } finally {
      if (writer != null) {
        writer.dropUnflushed();
      }
      Disk.delete(temporary);
    }
  }

  /**
   * Format 1 is also for a clone that has no stored base, if its history would not fit. That format
   * leaves the history to the remote.
   */
  private boolean needsFormat1(LocalCopy copy, LocalCopy.Metadata metadata) {
    if (metadata.workspace().kind() == Workspace.Kind.CLONE
        && requireNonNull(metadata.originOrBase()).stored() == null
        && Disk.children(copy.work().resolve(".git/objects/pack")).stream()
                .mapToLong(pack -> pack.toFile().length())
                .sum()
            > maxBytes / 4) {
      return true;
    }
    // A session that has used format 2 would lose its branches and stashes by going back.
    return !allReadFormat2.getAsBoolean()
        && (metadata.saved() == null || metadata.saved().contents() == null);
  }
}
