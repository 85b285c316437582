package dev.drover.worker.workspace.checkpoint;

import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.checkpoint.Manifest.Item;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists what a checkpoint of format 1 must hold, without reading it. No link is followed. */
final class Format1Files {
  private static final int MAX_ITEMS = 100_000;

  /** An item with no content yet, and where that is. */
  record Found(Item item, Path file) {}

  private final long maxBytes;
  private final Map<String, Found> found = new TreeMap<>();
  private final Set<String> deleted = new TreeSet<>();
  private long bytes;

  Format1Files(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  Collection<Found> found() {
    return found.values();
  }

  List<String> deleted() {
    return List.copyOf(deleted);
  }

  void addAll(Area area, Path root) {
    Disk.children(root).forEach(child -> add(area, root, String.valueOf(child.getFileName())));
  }

  /** What differs from the repository's HEAD. Ignored files are left out. */
  void addChanges(Git git) {
    String status =
        git.run(
            "status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--", ".");
    Path root = git.topLevel();
    Pattern.compile("\0")
        .splitAsStream(status)
        .filter(entry -> !entry.isEmpty())
        .map(entry -> entry.substring(3).replaceFirst("/$", ""))
        .forEach(
            path -> {
              if (isBehindALink(root, path) || !add(Area.WORK, root, path)) {
                deleted.add(path);
              }
            });
  }

  /** Adds a directory with all that it holds. False if nothing is there. */
  boolean add(Area area, Path root, String path) {
    if (path.indexOf('\uFFFD') >= 0) {
      throw ErrorCode.INVALID_NAME.exception(
          "The name of " + Text.oneLine(path, 200) + " is not UTF-8. Rename it.");
    }
    Path file = root.resolve(path);
    Optional<BasicFileAttributes> attributes =
        Disk.attributes(file).filter(kind -> !kind.isOther());
    if (attributes.isPresent() && !found.containsKey(area + "/" + path)) {
      Item item = describe(area, path, file, attributes.get());
      found.put(area + "/" + path, new Found(item, file));
      count(item);
      if (item.isDirectory()) {
        Disk.children(file).forEach(child -> add(area, root, path + "/" + child.getFileName()));
      }
    }
    return attributes.isPresent();
  }

  private void count(Item item) {
    bytes += item.bytes();
    if (bytes > maxBytes) {
      throw ErrorCode.TOO_LARGE.exception(
          "It would hold more than %d bytes. Delete or ignore large files, or raise workspaces.checkpointLimit (and limits.sessionDisk, if that is less)."
              .formatted(maxBytes));
    }
    if (found.size() > MAX_ITEMS) {
      throw ErrorCode.TOO_LARGE.exception(
          "It would hold more than %d files. Delete some, or use a repository that ignores them."
              .formatted(MAX_ITEMS));
    }
  }

  private static boolean isBehindALink(Path root, String path) {
    return Stream.iterate(Path.of(path).getParent(), Objects::nonNull, Path::getParent)
        .map(root::resolve)
        .anyMatch(Files::isSymbolicLink);
  }

  private static Item describe(Area area, String path, Path file, BasicFileAttributes attributes) {
    try {
      if (attributes.isSymbolicLink()) {
        return new Item(
            area, path, "lrwxrwxrwx", 0, 0, List.of(), Files.readSymbolicLink(file).toString());
      }
      String permissions =
          Disk.isPosix(file)
              ? PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
              : "rwxr-xr-x";
      return attributes.isDirectory()
          ? new Item(area, path, "d" + permissions, 0, 0, List.of(), null)
          : new Item(
              area,
              path,
              "-" + permissions,
              attributes.size(),
              attributes.lastModifiedTime().toMillis(),
              List.of(),
              null);
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }
}
