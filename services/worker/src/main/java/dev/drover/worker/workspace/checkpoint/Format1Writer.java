package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Format1Packer;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.checkpoint.Manifest.Item;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.FileEditor;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.diff.Patches;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Saves a checkpoint of format 1, for a cluster in which some service reads no other. Of a
 * repository it holds only HEAD's commits and the files that git reports.
 */
final class Format1Writer {
  /**
   * A file written this close to a checkpoint may have changed again within one tick of its clock.
   */
  private static final Duration RACY = Duration.ofSeconds(2);

  private final LocalCopy copy;
  private final LocalCopy.Metadata metadata;
  private final CommandRunner commands;
  private final Git git;
  private final ObjectStore store;
  private final long maxBytes;
  private final Map<String, Item> before = new HashMap<>();

  Format1Writer(
      LocalCopy copy,
      LocalCopy.Metadata metadata,
      CommandRunner commands,
      ObjectStore store,
      long maxBytes) {
    this.copy = copy;
    this.metadata = metadata;
    this.commands = commands;
    this.git = copy.git(metadata, commands);
    this.store = store;
    this.maxBytes = maxBytes;
    if (metadata.saved() != null) {
      metadata.saved().items().forEach(item -> before.put(keyOf(item), item));
    }
  }

  /** If nothing has changed, the checkpoint before is named again. */
  CheckpointSaved save(CheckpointId id, ConversationFiles conversation) {
    Manifest last = metadata.saved();
    try (Format1Packer packer = new Format1Packer(id, last, store.newDraft())) {
      Manifest manifest = survey(id, conversation, packer);
      if (last != null && manifest.holdsSameAs(last, Area.values())) {
        return new CheckpointSaved(last.id(), 0);
      }
      long bytes = new Checkpoints(store, copy.session).save(manifest, packer);
      copy.write(
          metadata.savedAs(manifest, manifest.in(Area.HOME).stream().map(Item::path).toList()));
      return new CheckpointSaved(id, bytes);
    } finally {
      copy.emptyTemporary();
    }
  }

  /** Whether deleting the copy would lose more than ignored files. */
  boolean hasUnsavedWork() {
    Manifest last = metadata.saved();
    if (last == null || !metadata.isOurs()) {
      return metadata.isOurs();
    }
    try (Format1Packer packer = new Format1Packer(last.id(), last, store.newDraft())) {
      return !survey(last.id(), ConversationFiles.NONE, packer).holdsSameAs(last, Area.WORK)
          || hasOtherCommits();
    } catch (DroverException cannotTell) {
      return true;
    }
  }

  /**
   * A checkpoint holds HEAD's commits. A linked worktree's other branches are in the user's
   * repository.
   */
  private boolean hasOtherCommits() {
    return metadata.start() != null
        && Files.isDirectory(copy.work().resolve(".git"))
        && !git.run(
                "rev-list",
                "-1",
                "--branches",
                "--glob=refs/stash*",
                "--not",
                "HEAD",
                "--remotes",
                "--")
            .isEmpty();
  }

  private Manifest survey(CheckpointId id, ConversationFiles conversation, Format1Packer packer) {
    // The system's clock, since this time is compared with those of files.
    Instant began = Instant.now();
    Format1Files files = new Format1Files(maxBytes);
    Manifest.Git repository = null;
    if (metadata.start() != null) {
      repository =
          new Manifest.Git(
              metadata.base(), git.commitOf("HEAD").orElse(null), git.branch().orElse(null));
      addRepository(files, repository.head());
    } else if (metadata.isOurs()) {
      files.addAll(Area.WORK, copy.work());
    }
    files.addAll(Area.STATE, copy.state());
    Path home = Path.of(metadata.home());
    conversation.filesIn(home).stream()
        .filter(path -> commands.mayTouch(home.resolve(path)))
        .forEach(path -> files.add(Area.HOME, home, path));
    List<Item> items =
        files.found().stream().flatMap(found -> pack(found, packer).stream()).toList();
    return new Manifest(
        1,
        id,
        began,
        metadata.directory(),
        repository,
        items,
        files.deleted(),
        packer.chunks(),
        packer.packed(),
        metadata.edited(),
        null,
        null);
  }

  private void addRepository(Format1Files files, @Nullable String head) {
    Path temporary = copy.emptyTemporary();
    String base = metadata.base();
    if (metadata.isOurs()) {
      files.addChanges(git);
      files.add(Area.WORK, copy.work(), FileEditor.ATTACHMENTS);
      if (head != null && (base == null || !git.isAncestor(head, base))) {
        // One thread packs the same commits to the same bytes, which are then not stored again.
        git.with("GIT_CONFIG_PARAMETERS", "'pack.threads=1'")
            .run(
                "bundle",
                "create",
                "--quiet",
                temporary.resolve(Manifest.BUNDLE).toString(),
                base == null ? "HEAD" : base + "..HEAD");
        files.add(Area.GIT, temporary, Manifest.BUNDLE);
      }
    } else if (!hasRoomForAPatch()) {
      return;
    }
    Patches.write(git, base, temporary, temporary.resolve(Manifest.PATCH));
    files.add(Area.GIT, temporary, Manifest.PATCH);
  }

  /** A user's own large files must not cost the session its conversation. */
  private boolean hasRoomForAPatch() {
    try {
      new Format1Files(maxBytes / 2).addChanges(git);
      return true;
    } catch (DroverException e) {
      return false;
    }
  }

  private Optional<Item> pack(Format1Files.Found found, Format1Packer packer) {
    Item item = found.item();
    Item old = before.get(keyOf(item));
    if (item.bytes() == 0) {
      return Optional.of(item);
    }
    if (old != null && isUntouched(item, old) && packer.reuse(old)) {
      return Optional.of(item.withContent(old.chunks(), old.bytes()));
    }
    // A bundle is compressed, and has a checksum.
    boolean isBundle = item.area() == Area.GIT && item.path().equals(Manifest.BUNDLE);
    try {
      return Optional.of(
          packer.add(
              item, found.file(), isBundle ? UnaryOperator.identity() : commands.secrets()::mask));
    } catch (NoSuchFileException deletedMeanwhile) {
      return Optional.empty();
    } catch (IOException e) {
      throw Disk.failure("save", found.file(), e);
    }
  }

  private boolean isUntouched(Item now, Item old) {
    return now.bytes() == old.bytes()
        && now.modified() == old.modified()
        && old.modified() < requireNonNull(metadata.saved()).time().minus(RACY).toEpochMilli();
  }

  private static String keyOf(Item item) {
    return item.area() + "/" + item.path();
  }
}
