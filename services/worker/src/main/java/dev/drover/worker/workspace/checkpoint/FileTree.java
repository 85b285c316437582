package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.FileEditor;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paths under a directory that a checkpoint must consider. It is kept from one scan to the
 * next, which then lists only the directories that have changed. No link is followed.
 */
final class FileTree {
  /** Bounds the memory and the time of a scan. The base's own paths do not count. */
  private static final int MAX_PATHS = 500_000;

  private static final int PATHS_PER_TASK = 1000;
  private static final ForkJoinPool STAT_THREADS =
      new ForkJoinPool(Math.min(8, Runtime.getRuntime().availableProcessors()));

  /** Which paths a scan takes. */
  enum Scope {
    /** All, ignored or not. */
    EVERYTHING,
    /** What no repository ignores. */
    NOT_IGNORED,
    /** The same, without git directories. */
    FILES_ONLY
  }

  private final FileNode root;
  private final Scope scope;
  private final @Nullable IgnoreRules outermost;
  private List<FileNode> nodes = List.of();
  private Map<String, Path> mounts = Map.of();
  private int scans;

  /** The tree is what lies under {@code top} at {@code path}, which is empty for all of it. */
  FileTree(Path top, String path, Scope scope) {
    this.root = new FileNode(path, FileNames.resolve(top, path));
    this.scope = scope;
    this.outermost = scope == Scope.EVERYTHING ? null : new IgnoreRules(top, "");
  }

  /**
   * Returns all but the root, a directory before what it holds.
   *
   * @param inBase these paths are never ignored
   * @param mounted by its path in the tree, a file or a directory that is elsewhere on the disk
   */
  List<FileNode> scan(Git git, Predicate<String> inBase, Map<String, Path> mounted) {
    Scan scan = new Scan(git, inBase, !mounted.equals(mounts));
    mounts = mounted;
    List<FileNode> known = nodes;
    if (known.size() > PATHS_PER_TASK) {
      STAT_THREADS.submit(() -> known.parallelStream().forEach(scan::refresh)).join();
    }
    // Each round goes into the new directories that git has said are not ignored.
    do {
      nodes = scan.walk();
    } while (scan.askGit());
    return nodes;
  }

  int size() {
    return nodes.size();
  }

  /**
   * The outermost paths that the last scan left out as ignored. A directory that ignores all that
   * it holds, as a {@code .venv} does, is one such path.
   */
  Set<String> ignored() {
    Set<FileNode> taken = new HashSet<>(nodes);
    Set<String> paths = new HashSet<>();
    for (FileNode directory : Stream.concat(Stream.of(root), nodes.stream()).toList()) {
      List<String> left =
          directory.children().stream()
              .filter(child -> Boolean.TRUE.equals(child.matchesRule) && !taken.contains(child))
              .map(child -> child.path)
              .toList();
      boolean ignoresItself =
          directory != root
              && directory.child(".gitignore") != null
              && left.size() == directory.children().size();
      paths.addAll(ignoresItself ? List.of(directory.path) : left);
    }
    return paths;
  }

  private final class Scan {
    private final int number = ++scans;

    // The system's clock, since this time is compared with those of files.
    private final long began = System.currentTimeMillis();

    private final Git git;
    private final Predicate<String> inBase;
    private final boolean remounted;
    private final Set<IgnoreRules> repositories = new HashSet<>();
    private final List<FileNode> found = new ArrayList<>(nodes.size());
    private int beyondBase;

    Scan(Git git, Predicate<String> inBase, boolean remounted) {
      this.git = git;
      this.inBase = inBase;
      this.remounted = remounted;
    }

    void refresh(FileNode node) {
      node.refresh(number, began);
    }

    List<FileNode> walk() {
      found.clear();
      beyondBase = 0;
      refresh(root);
      descend(root, PathRole.WORK, outermost, outermost != null && hasChanged(outermost));
      if (!root.isDirectory() || root.problem() != null) {
        throw ErrorCode.DISK_ERROR.exception(
            "Cannot read the directory %s: %s."
                .formatted(root.file, requireNonNullElse(root.problem(), "it is gone")));
      }
      return found;
    }

    boolean askGit() {
      boolean asked = false;
      for (IgnoreRules rules : repositories) {
        asked |= rules.answer(git);
      }
      return asked;
    }

    /** With {@code judgeAgain}, the rules above have changed since the children were judged. */
    private void descend(
        FileNode directory, PathRole given, @Nullable IgnoreRules outer, boolean judgeAgain) {
      if (directory.needsListing() || remounted) {
        directory.list(mountsIn(directory));
        directory.children().forEach(this::refresh);
      }
      boolean isGit =
          (given == PathRole.WORK || given == PathRole.STATE)
              && PathRole.looksLikeGitDirectory(directory)
              && !inBase.test(directory.pathOf("HEAD"));
      PathRole role = isGit ? PathRole.GIT_DIRECTORY : given;
      directory.setRole(role);
      IgnoreRules rules = null;
      boolean again = false;
      if (outer != null
          && role == PathRole.WORK
          && !directory.path.equals(FileEditor.ATTACHMENTS)) {
        again = updateRules(directory) || judgeAgain;
        rules = requireNonNullElse(directory.rules, outer);
      }
      int before = found.size();
      for (FileNode child : directory.children()) {
        if (again) {
          child.matchesRule = null;
        }
        visit(child, role, rules, again);
      }
      if (rules != null && found.size() > before) {
        visitIgnoredRules(directory, rules);
      }
    }

    /**
     * A {@code .gitignore} that is itself ignored still holds for the files beside it. It is kept
     * as git's own state, like {@code info/exclude}, so that no diff shows it.
     */
    private void visitIgnoredRules(FileNode directory, IgnoreRules rules) {
      FileNode file = directory.child(".gitignore");
      if (file != null
          && !file.isDirectory()
          && !inBase.test(file.path)
          && Boolean.TRUE.equals(file.matchesRule)
          && !rules.tracks(file, git)) {
        visit(file, PathRole.STATE, null, false);
      }
    }

    private void visit(
        FileNode node, PathRole parent, @Nullable IgnoreRules rules, boolean judgeAgain) {
      PathRole role = parent.of(node.name, node.isDirectory());
      if (role == PathRole.LEFT_OUT || (role != PathRole.WORK && scope == Scope.FILES_ONLY)) {
        return;
      }
      if (!inBase.test(node.path)) {
        if (role == PathRole.WORK && rules != null && !isWanted(node, rules)) {
          // Whatever it holds must be judged afresh, if it is ever wanted.
          node.judgedBy = judgeAgain ? -1 : node.judgedBy;
          return;
        }
        beyondBase++;
      }
      refresh(node);
      if (node.exists() || node.problem() != null) {
        found.add(node);
      }
      if (!node.isDirectory()) {
        node.setRole(role);
        if (remounted && role == PathRole.POINTER) {
          // What it names may have entered or left the tree.
          node.savedAt = 0;
        }
      } else if (beyondBase <= MAX_PATHS) {
        descend(node, role, rules, judgeAgain);
      } else {
        node.fail(
            new IOException("the workspace has over " + MAX_PATHS + " paths that are not ignored"));
      }
    }

    private boolean isWanted(FileNode node, IgnoreRules rules) {
      if (node.path.equals(FileEditor.ATTACHMENTS)) {
        return true;
      }
      if (node.matchesRule == null) {
        rules.ask(node);
        return false;
      }
      return !node.matchesRule || rules.tracks(node, git);
    }

    /** True if the rules that begin at this directory have changed. */
    private boolean updateRules(FileNode directory) {
      boolean isTop = directory != root && directory.child(".git") != null;
      boolean changed = isTop != (directory.rules != null);
      if (changed) {
        directory.rules = isTop ? new IgnoreRules(directory.file, directory.path) : null;
      }
      changed |= directory.rules != null && hasChanged(directory.rules);
      FileNode file = directory.child(".gitignore");
      if (file != null) {
        refresh(file);
      }
      int version = file == null ? 0 : file.version();
      changed |= version != directory.judgedBy;
      directory.judgedBy = version;
      return changed;
    }

    private boolean hasChanged(IgnoreRules rules) {
      return repositories.add(rules) && rules.refresh(git);
    }

    private Map<String, Path> mountsIn(FileNode directory) {
      Map<String, Path> here = new HashMap<>();
      mounts.forEach(
          (path, file) -> {
            String name = path.substring(path.lastIndexOf('/') + 1);
            if (directory.pathOf(name).equals(path)) {
              here.put(name, file);
            }
          });
      return here;
    }
  }
}
