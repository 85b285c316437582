package dev.drover.platform.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Objects as files in a directory, which processes and machines may share. One that had objects and
 * is now gone or empty, as a mount point is, counts as away: it takes no file, and lacks none.
 */
public final class DirectoryStore implements ObjectStore {
  static final String DRAFTS = "drafts/";

  private static final int MAX_ATTEMPTS = 20;

  private final Path root;
  private final @Nullable Path note;
  private volatile boolean hadObjects;

  public DirectoryStore(Path root) {
    this(root, null);
  }

  /** {@code note} is a file on another disk, which tells later runs that there were objects. */
  public DirectoryStore(Path root, @Nullable Path note) {
    this.root = root;
    this.note = note;
    hadObjects = note != null && Files.exists(note) && Arrays.equals(Disk.read(note), noteBytes());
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
    for (int attempt = 1; ; attempt++) {
      try {
        moveInto(draft, file);
        return;
      } catch (DroverException e) {
        // Deleting another object, in any process, may have just removed the emptied folder.
        boolean lostItsFolder =
            e.getCause() instanceof NoSuchFileException
                || e.getCause() instanceof FileAlreadyExistsException;
        if (!lostItsFolder || !Files.exists(draft) || attempt == MAX_ATTEMPTS) {
          throw e;
        }
        checkIsThere();
      }
    }
  }

  private static void moveInto(Path draft, Path file) {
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
    noteObjects();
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

  private void noteObjects() {
    if (!hadObjects) {
      hadObjects = true;
      if (note != null) {
        Disk.writeAtomically(note, noteBytes(), false);
      }
    }
  }

  private byte[] noteBytes() {
    return (root + "\n").getBytes(UTF_8);
  }

  private void checkIsThere() {
    // The id is nearly always there, and is quicker to find than a listing.
    if (hadObjects
        && !Files.exists(root.resolve(BlobStoreId.KEY))
        && (!Files.isDirectory(root) || Disk.children(root).isEmpty())) {
      throw ErrorCode.BLOB_STORE_ERROR.exception(
          "The blob store %s is gone or empty. Mount it again. If it is lost, %srestart the services."
              .formatted(root, note == null ? "" : "delete " + note + " and "));
    }
  }
}
