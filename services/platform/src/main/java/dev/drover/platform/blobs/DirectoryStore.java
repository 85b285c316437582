package dev.drover.platform.blobs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Objects as files in a directory, which processes and machines may share. One that had objects and
 * is now gone or empty, as a mount point is, counts as away: it takes no file, and lacks none.
 */
public final class DirectoryStore implements ObjectStore {
  static final String DRAFTS = "drafts/";

  private final Path root;
  private volatile boolean hadObjects;

  public DirectoryStore(Path root) {
    this.root = root;
  }

  @Override
  public Path newDraft() {
    checkIsThere();
    return Disk.privateDirectory(root.resolve(DRAFTS)).resolve(Ids.random());
  }

  @Override
  public void put(String key, Path draft) {
    checkIsThere();
    Path file = root.resolve(key);
    try {
      Disk.privateDirectory(requireNonNull(file.getParent()));
      Disk.moveDurably(draft, file);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  @Override
  public Optional<Fetched> fetch(String key) {
    Path file = root.resolve(key);
    if (!Files.isRegularFile(file)) {
      checkIsThere();
      return Optional.empty();
    }
    hadObjects = true;
    return Optional.of(new Fetched(file, false));
  }

  @Override
  public void list(String prefix, Consumer<Listed> visitor) {
    checkIsThere();
    visitFolder(prefix, visitor);
  }

  /** An emptied folder goes too, unless it is one that all sessions write to. */
  @Override
  public void delete(String key) {
    Path path = Path.of(key);
    Disk.delete(root.resolve(path));
    for (int depth = path.getNameCount() - 1; depth > 1; depth--) {
      root.resolve(path.subpath(0, depth)).toFile().delete();
    }
  }

  @Override
  public String toString() {
    return root.toString();
  }

  /** Its children come one at a time, as there is a folder for every session. */
  private void visitFolder(String prefix, Consumer<Listed> visitor) {
    Disk.forEachChild(
        root.resolve(prefix), child -> visit(prefix + child.getFileName(), child, visitor));
  }

  private void visit(String key, Path child, Consumer<Listed> visitor) {
    if (Files.isDirectory(child, NOFOLLOW_LINKS)) {
      visitFolder(key + "/", visitor);
    } else {
      Disk.attributes(child)
          .ifPresent(
              found -> visitor.accept(new Listed(key, found.lastModifiedTime().toInstant())));
    }
  }

  private void checkIsThere() {
    // The id is nearly always there, and is quicker to find than a listing.
    if (hadObjects
        && !Files.exists(root.resolve(BlobStoreId.KEY))
        && (!Files.isDirectory(root) || Disk.children(root).isEmpty())) {
      throw ErrorCode.BLOB_STORE_ERROR.exception(
          "The blob store %s is gone or empty. Mount it again, or if it is lost, restart the services."
              .formatted(root));
    }
  }
}
