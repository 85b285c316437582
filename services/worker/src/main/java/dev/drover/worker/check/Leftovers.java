package dev.drover.worker.check;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.event.Check;
import dev.drover.model.event.Payload.Notice;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.PathList;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Removes the files that a check adds and git does not ignore, as they would otherwise pass for the
 * agent's work in diffs and on a published branch.
 */
final class Leftovers {
  private record Stamp(long bytes, FileTime modified) {}

  private final PreparedCopy workspace;
  private final IgnoreSnapshot excludes;
  private final Map<Path, Optional<Stamp>> files = new HashMap<>();

  /** The directories that hold those files, each with all that is in it. */
  private final Map<Path, Set<Path>> directories = new HashMap<>();

  private Leftovers(PreparedCopy workspace, IgnoreSnapshot excludes) {
    this.workspace = workspace;
    this.excludes = excludes;
  }

  /**
   * If the files stay, {@code onKept} gets a warning. A failure to tidy up must not cost the turn
   * its verdict.
   */
  static Check removingAfter(
      Supplier<Check> command, PreparedCopy workspace, Consumer<Notice> onKept) {
    Leftovers leftovers;
    try {
      leftovers = before(workspace);
    } catch (DroverException e) {
      onKept.accept(warningOf(e));
      return command.get();
    }
    Check verdict = command.get();
    try {
      leftovers.remove(onKept);
    } catch (DroverException e) {
      onKept.accept(warningOf(e));
    }
    return verdict;
  }

  private static Notice warningOf(DroverException failure) {
    return Notice.warning(
        "The files that the check adds stay in the workspace. " + failure.getMessage());
  }

  /** Notes the files as the agent has left them. */
  private static Leftovers before(PreparedCopy workspace) {
    Leftovers before = new Leftovers(workspace, IgnoreSnapshot.of(workspace, List.of()));
    Path root = workspace.directory();
    before.directories.put(root, Set.copyOf(Disk.children(root)));
    for (Path file : before.list()) {
      before.files.put(file, stampOf(file));
      for (Path above = file.getParent();
          above != null && !before.directories.containsKey(above);
          above = above.getParent()) {
        before.directories.put(above, Set.copyOf(Disk.children(above)));
      }
    }
    return before;
  }

  /**
   * If the check has also touched a file that was there, a new one may be that file renamed. So all
   * then stay, with a warning.
   */
  private void remove(Consumer<Notice> onKept) {
    List<String> touched =
        files.keySet().stream()
            .filter(file -> !stampOf(file).equals(files.get(file)))
            .map(file -> FileNames.of(workspace.directory().relativize(file)))
            .sorted()
            .toList();
    if (!touched.isEmpty()) {
      onKept.accept(
          Notice.warning(
              "The check has written to %s. All that it wrote stays in the workspace, and counts as the session's work."
                  .formatted(PathList.of(touched))));
      return;
    }
    list().stream()
        .filter(file -> !files.containsKey(file))
        .map(this::newRootOf)
        .distinct()
        .filter(added -> workspace.commands().mayTouch(requireNonNull(added.getParent())))
        .forEach(Disk::delete);
  }

  /** A new directory goes whole, as half of a {@code node_modules} is worse than none. */
  private Path newRootOf(Path file) {
    for (Path path = file; path.getParent() != null; path = path.getParent()) {
      Set<Path> siblings = directories.get(path.getParent());
      if (siblings != null) {
        return siblings.contains(path) ? file : path;
      }
    }
    return file;
  }

  /**
   * An empty repository lists every file that is not ignored, whatever state the workspace's own is
   * in.
   */
  private List<Path> list() {
    Git empty = excludes.emptyRepository(workspace);
    Path root = workspace.directory();
    return FileNames.split(
            empty
                .at(root)
                .with("GIT_DIR", empty.directory().resolve(".git"))
                .with("GIT_WORK_TREE", root)
                .bytes("ls-files", "-z", "--others", "--exclude-standard"))
        .stream()
        // A nested repository is listed as a directory, and is left alone.
        .filter(path -> !path.endsWith("/"))
        .map(path -> FileNames.resolve(root, path))
        .toList();
  }

  private static Optional<Stamp> stampOf(Path file) {
    return Disk.attributes(file).map(found -> new Stamp(found.size(), found.lastModifiedTime()));
  }
}
