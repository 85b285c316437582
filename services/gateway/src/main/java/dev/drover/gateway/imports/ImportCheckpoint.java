package dev.drover.gateway.imports;

import com.google.common.io.ByteStreams;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Format1Packer;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.checkpoint.Manifest.Item;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.LineLimit;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Turns an import's archive into its session's first checkpoint. That is of format 1, which holds
 * commits as a bundle and no git directory. So the worker makes the repository itself, and nobody
 * can upload a hook or a setting of git's. It blocks.
 */
final class ImportCheckpoint {
  private final Blobs blobs;
  private final ImportArchive archive;
  private final ImportManifest listed;

  /**
   * @param listed has passed {@link ImportRules}
   */
  ImportCheckpoint(Blobs blobs, ImportArchive archive, ImportManifest listed) {
    this.blobs = blobs;
    this.archive = archive;
    this.listed = listed;
  }

  /**
   * @param rename gives the agent's memory an id of its own, so that it replaces no file
   */
  CheckpointId saveFor(SessionId session, Manifest.@Nullable Rename rename, Instant now) {
    List<Item> items = items();
    long bytes = items.stream().mapToLong(Item::bytes).sum();
    if (bytes > ImportManifest.MAX_UNPACKED_BYTES) {
      throw ImportRules.tooLarge(
          "An import unpacks to at most %d MiB."
              .formatted(ImportManifest.MAX_UNPACKED_BYTES >> 20));
    }
    blobs.reserve().checkRoomFor(bytes);
    CheckpointId id = Checkpoints.firstOfImport(archive.id());
    try (Format1Packer packer = new Format1Packer(id, null, blobs.store().newDraft())) {
      List<Item> packed = items.stream().map(item -> pack(item, packer)).toList();
      new Checkpoints(blobs.store(), session)
          .save(
              new Manifest(
                  1,
                  id,
                  now,
                  ImportManifest.WORKSPACE,
                  repository(),
                  packed,
                  listed.deleted(),
                  packer.chunks(),
                  packer.packed(),
                  0,
                  rename,
                  null),
              packer);
    }
    return id;
  }

  /** With no origin, the session's changes count from the last commit that was imported. */
  private Manifest.@Nullable Git repository() {
    ImportManifest.Git git = listed.git();
    return git == null
        ? null
        : new Manifest.Git(git.base() != null ? git.base() : git.head(), git.head(), git.branch());
  }

  private List<Item> items() {
    List<Item> items = new ArrayList<>();
    for (ImportManifest.File file : listed.files()) {
      items.add(
          file.link() != null
              ? new Item(Area.WORK, file.path(), "lrwxrwxrwx", 0, 0, List.of(), file.link())
              : file(Area.WORK, file.path(), file.executable() ? "-rwxr-xr-x" : "-rw-r--r--"));
    }
    listed.memory().forEach(path -> items.add(file(Area.HOME, path, "-rw-------")));
    ImportManifest.Git git = listed.git();
    if (git != null && git.head() != null && !git.head().equals(git.base())) {
      items.add(file(Area.GIT, Manifest.BUNDLE, "-rw-------"));
    }
    return items;
  }

  private Item file(Area area, String path, String mode) {
    return new Item(area, path, mode, archive.sizeOf(entryOf(area, path)), 0, List.of(), null);
  }

  private Item pack(Item item, Format1Packer packer) {
    if (item.target() != null) {
      return item;
    }
    try (InputStream in = archive.read(entryOf(item.area(), item.path()))) {
      checkLines(item);
      Item packed = packer.add(item, in);
      if (packed.bytes() != item.bytes() || in.read() >= 0) {
        throw ImportArchive.damaged();
      }
      return packed;
    } catch (ZipException | EOFException e) {
      throw ImportArchive.damaged();
    } catch (IOException e) {
      throw ErrorCode.DISK_ERROR.exception("Cannot store the import: " + Disk.reason(e), e);
    }
  }

  private void checkLines(Item item) throws IOException {
    if (item.area() != Area.HOME || item.bytes() <= LineLimit.MAX_BYTES) {
      return;
    }
    try (InputStream in = archive.read(entryOf(item.area(), item.path()))) {
      if (LineLimit.isExceededIn(ByteStreams.limit(in, item.bytes()))) {
        throw ErrorCode.TOO_LARGE.exception(
            "The conversation's file '%s' has a line of over %d MiB, which an import does not take."
                .formatted(Text.oneLine(item.path(), 200), LineLimit.MAX_BYTES >> 20));
      }
    }
  }

  private static String entryOf(Area area, String path) {
    return area == Area.GIT
        ? ImportManifest.BUNDLE
        : (area == Area.HOME ? ImportManifest.MEMORY : ImportManifest.WORK) + path;
  }
}
