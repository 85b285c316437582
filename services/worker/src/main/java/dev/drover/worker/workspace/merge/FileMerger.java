package dev.drover.worker.workspace.merge;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Merges one commit into the workspace's files and index. It leaves HEAD alone. */
final class FileMerger {
  private final Checkout checkout;
  private final String side;
  private final String tip;

  /** {@code side} is the name that markers give to {@code tip}. */
  FileMerger(Checkout checkout, String side, String tip) {
    this.checkout = checkout;
    this.side = side;
    this.tip = tip;
  }

  /**
   * Returns false if there are conflicts. Unlike {@code git merge}, it takes any base.
   *
   * @param work a commit of the files as they are
   */
  boolean merge(List<String> bases, String work) {
    Conflicts conflicts = new Conflicts(checkout);
    checkout.stage(work);
    try {
      checkout
          .git
          .with("GITHEAD_" + work, conflicts.ourLabel())
          .with("GITHEAD_" + tip, conflicts.labelOf(side))
          .run(
              Stream.of(List.of("merge-recursive"), bases, List.of("--", work, tip))
                  .flatMap(List::stream)
                  .toArray(String[]::new));
      return true;
    } catch (DroverException e) {
      if (!ErrorCode.GIT_FAILED.matches(e) || checkout.unmerged().isEmpty()) {
        throw e;
      }
      conflicts.addChoiceFiles(side);
      return false;
    }
  }

  /**
   * Such a submodule would stay at its old commit, and the next publish would set it back there.
   */
  List<String> movedSubmodules(String base, String work) {
    List<String> moved = new ArrayList<>(checkedOutSubmodulesChangedSince(base));
    if (!moved.isEmpty()) {
      moved.retainAll(checkedOutSubmodulesChangedSince(work));
    }
    return moved;
  }

  /** The paths at which the merge would overwrite ignored files, as git does without a word. */
  List<String> ignoredInTheWay(String base, String work) {
    Set<String> incoming =
        checkout.changes(base, tip).stream().map(Checkout.Change::path).collect(Collectors.toSet());
    List<String> added =
        checkout.changes(work, tip, "--diff-filter=A").stream()
            .map(Checkout.Change::path)
            .filter(incoming::contains)
            .toList();
    if (added.isEmpty()) {
      return added;
    }
    // A directory that is ignored as a whole is listed once, with a slash.
    NavigableSet<String> ignored =
        new TreeSet<>(
            FileNames.split(
                checkout.git.bytes(
                    "ls-files",
                    "-z",
                    "--others",
                    "--ignored",
                    "--exclude-standard",
                    "--directory")));
    return added.stream().filter(path -> collides(path, ignored)).toList();
  }

  private boolean collides(String path, NavigableSet<String> ignored) {
    for (int slash = path.indexOf('/'); slash > 0; slash = path.indexOf('/', slash + 1)) {
      if (ignored.contains(path.substring(0, slash))) {
        return true;
      }
      if (ignored.contains(path.substring(0, slash + 1))) {
        return Files.exists(placeOf(path), LinkOption.NOFOLLOW_LINKS);
      }
    }
    String next = ignored.ceiling(path + "/");
    return ignored.contains(path) || (next != null && next.startsWith(path + "/"));
  }

  private List<String> checkedOutSubmodulesChangedSince(String from) {
    return checkout.changes(from, tip, "--ignore-submodules=none").stream()
        .filter(change -> change.oldMode().equals("160000"))
        .map(Checkout.Change::path)
        .filter(path -> Files.exists(placeOf(path).resolve(".git")))
        .toList();
  }

  private Path placeOf(String path) {
    return FileNames.resolve(checkout.git.directory(), path);
  }
}
