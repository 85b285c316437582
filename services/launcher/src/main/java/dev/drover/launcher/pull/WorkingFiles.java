package dev.drover.launcher.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.Lists;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Changes the user's files. Each is replaced in one step, never through a link, and only if it is
 * still as it was when the plan was made.
 */
final class WorkingFiles {
  private static final Map<PosixFilePermission, PosixFilePermission> EXECUTE_BY_READ =
      Map.of(
          PosixFilePermission.OWNER_READ, PosixFilePermission.OWNER_EXECUTE,
          PosixFilePermission.GROUP_READ, PosixFilePermission.GROUP_EXECUTE,
          PosixFilePermission.OTHERS_READ, PosixFilePermission.OTHERS_EXECUTE);

  private final Checkout checkout;
  private final Map<String, LocalFile> seen;
  private final Path currentDirectory;
  private final boolean hasLinks;

  WorkingFiles(Checkout checkout, Map<String, LocalFile> seen, Path currentDirectory) {
    this.checkout = checkout;
    this.seen = seen;
    this.currentDirectory = currentDirectory;
    this.hasLinks = checkout.git().isOn("core.symlinks", true);
  }

  /**
   * Carries out the plan, and returns the files that it has spared. A file also leaves the
   * session's tree when the session comes to ignore it, and must then stay. A checkpoint may lack
   * such a file, so one that was never committed also stays if the checkout ignores it.
   *
   * @param ignored the plan's deletions that the session still has
   */
  Set<String> apply(FilePlan plan, Tree committed, Set<String> ignored, NewContent content) {
    NavigableSet<String> written =
        plan.writes().keySet().stream()
            .map(GitsOwnFiles::fold)
            .collect(Collectors.toCollection(TreeSet::new));
    Set<String> spared = new TreeSet<>();
    List<String> untracked = new ArrayList<>();
    for (String path : plan.deletions()) {
      if (overlaps(GitsOwnFiles.fold(path), written)) {
        delete(path);
      } else if (ignored.contains(path)) {
        spared.add(path);
      } else if (committed.at(path) == null && !path.endsWith(".gitignore")) {
        untracked.add(path);
      } else {
        delete(path);
      }
    }
    plan.writes().forEach((path, version) -> write(path, version, content.of(path)));

    // With "./", git takes no name for a pathspec's magic.
    checkout
        .git()
        .askFields(
            untracked.stream().map("./"::concat).toList(),
            "check-ignore",
            "--no-index",
            "-z",
            "--stdin")
        .stream()
        .map(path -> path.substring("./".length()))
        .forEach(spared::add);
    untracked.stream().filter(path -> !spared.contains(path)).forEach(this::delete);
    return spared;
  }

  /** Git takes a submodule with no directory for deleted. */
  void makeDirectory(String path) {
    Path directory = checkout.resolve(path);
    try {
      if (Links.obstacleTo(checkout.top(), directory).isEmpty()
          && !Files.exists(directory, NOFOLLOW_LINKS)) {
        Links.makeWayTo(checkout.top(), directory);
        Files.createDirectory(directory);
      }
    } catch (IOException e) {
      throw failure("make", path, e);
    }
  }

  private static boolean overlaps(String path, NavigableSet<String> others) {
    String next = others.ceiling(path + "/");
    return others.contains(path)
        || (next != null && next.startsWith(path + "/"))
        || Tree.directoriesOf(path).stream().anyMatch(others::contains);
  }

  private void delete(String path) {
    Path file = checkout.resolve(path);
    if (Links.obstacleTo(checkout.top(), file).isPresent()
        || Files.isDirectory(file, NOFOLLOW_LINKS)) {
      return;
    }
    checkUnchanged(path, file);
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw failure("delete", path, e);
    }
    for (Path parent : Lists.reverse(Links.between(checkout.top(), file))) {
      if (parent.equals(currentDirectory) || !parent.toFile().delete()) {
        return;
      }
    }
  }

  private void write(String path, Version version, Path content) {
    Path file = checkout.resolve(path);
    try {
      Links.makeWayTo(checkout.top(), file);
    } catch (IOException e) {
      throw failure("write", path, e);
    }
    Path draft = file.resolveSibling(".drover-" + Ids.random());
    try {
      if (version.mode().equals(Version.LINK) && hasLinks) {
        Files.createSymbolicLink(draft, FileNames.toPath(FileNames.decode(Disk.read(content))));
      } else {
        try (InputStream in = Files.newInputStream(content)) {
          Files.copy(in, draft);
        }
        setMode(draft, file, version.mode().equals(Version.EXECUTABLE));
      }
      deleteEmptyDirectories(file);
      checkUnchanged(path, file);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw failure("write", path, e);
    } finally {
      Disk.delete(draft);
    }
  }

  /** A file that only its owner could read stays so. */
  private static void setMode(Path draft, Path old, boolean executable) throws IOException {
    if (Disk.isPosix(draft)) {
      Set<PosixFilePermission> mode =
          new HashSet<>(
              Files.getPosixFilePermissions(
                  Files.isRegularFile(old, NOFOLLOW_LINKS) ? old : draft));
      EXECUTE_BY_READ.forEach(
          (read, execute) -> {
            if (executable && mode.contains(read)) {
              mode.add(execute);
            } else {
              mode.remove(execute);
            }
          });
      Files.setPosixFilePermissions(draft, mode);
    }
  }

  /** It fails at a directory that holds a file. */
  private static void deleteEmptyDirectories(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      for (Path child : Disk.children(path)) {
        deleteEmptyDirectories(child);
      }
      Files.delete(path);
    }
  }

  private void checkUnchanged(String path, Path file) {
    if (!LocalFile.stampOf(file).equals(seen.getOrDefault(path, LocalFile.ABSENT).stamp())) {
      throw ErrorCode.CONFLICT.exception(
          "The pull stopped halfway, as %s has changed meanwhile, or is another file's name on this disk. It is left as it is. Pull again."
              .formatted(Names.of(path)));
    }
  }

  private static DroverException failure(String verb, String path, IOException cause) {
    return ErrorCode.DISK_ERROR.exception(
        "The pull stopped halfway, as it cannot %s %s: %s. Mend that, and pull again."
            .formatted(verb, Names.of(path), Text.oneLine(Disk.reason(cause), 200)),
        cause);
  }
}
