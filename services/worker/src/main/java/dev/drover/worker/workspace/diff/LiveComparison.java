package dev.drover.worker.workspace.diff;

import dev.drover.model.Ids;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.Difference;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.SizeBudget;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares a workspace's files, as they are now, with a commit. New objects go to a temporary
 * directory, which borrows from each repository, so none of those changes. Use an instance once.
 */
final class LiveComparison {
  private final Git git;
  private final Path temporary;
  private final List<Path> lenders = new ArrayList<>();
  private final SizeBudget budget = new SizeBudget();

  /** {@code temporary} is a directory that the caller empties once it has read the result. */
  LiveComparison(Git git, Path temporary) {
    this.git = git;
    this.temporary = temporary;
  }

  /** With the workspace's own repository, which must hold the base. */
  Comparison against(@Nullable String base) {
    Path top = WorkingTree.topOf(git);
    Git repository = apart(git.at(top).with("GIT_WORK_TREE", top));
    return comparison(
        repository, differences(repository, top, WorkingTree.pathspecOf(git, top), base, "HEAD"));
  }

  /** For a workspace that has no repository, or one that has lost the base. */
  Comparison against(@Nullable String base, List<Path> objectDirectories) {
    lenders.addAll(objectDirectories);
    Git repository = newRepository(git.directory(), base);
    return comparison(
        repository, differences(repository, git.directory(), ".", base, treeOf(repository, base)));
  }

  private Comparison comparison(Git repository, List<Difference> differences) {
    return Comparison.of(new WorkspaceGit(borrowing(repository)), temporary, differences);
  }

  /** Each submodule that is checked out shows its files in place of its gitlink. */
  private List<Difference> differences(
      Git repository, Path top, String pathspec, @Nullable String base, String tracked) {
    WorkingTree files =
        WorkingTree.toCompare(repository, top, pathspec, tracked, temporary, budget);
    Map<String, Difference> differences = new TreeMap<>();
    files.differencesFrom(treeOf(repository, base)).forEach(d -> differences.put(d.path(), d));
    for (Map.Entry<String, String> submodule : files.submodules().entrySet()) {
      String path = submodule.getKey();
      Difference moved = differences.get(path);
      Version was =
          moved == null ? new Version(Version.GITLINK, submodule.getValue()) : moved.from();
      String commit = was != null && was.isGitlink() ? was.id() : null;
      Optional<List<Difference>> inside = inside(FileNames.resolve(top, path), commit);
      if (inside.isPresent()) {
        differences.remove(path);
        if (was != null && commit == null) {
          differences.put(path, new Difference(path, was, null, null));
        }
        // An ordinary directory may have become the submodule, and keeps its old versions.
        inside.get().stream()
            .map(each -> each.under(path))
            .forEach(each -> differences.merge(each.path(), each, Difference::followedBy));
      }
    }
    return differences.values().stream().filter(Difference::isReal).toList();
  }

  /** Empty if the submodule has no files, so that its gitlink is all there is to compare. */
  private Optional<List<Difference>> inside(Path submodule, @Nullable String base) {
    boolean gitCanBeToldOfIt = FileNames.of(submodule).equals(submodule.toString());
    if (!gitCanBeToldOfIt || !WorkingTree.holdsFiles(submodule)) {
      return Optional.empty();
    }
    Git own = git.with("GIT_DIR", submodule.resolve(".git")).with("GIT_WORK_TREE", submodule);
    if (!own.hasRepository()) {
      Git empty = newRepository(submodule, base);
      return Optional.of(differences(empty, submodule, ".", null, "HEAD"))
          .filter(strays -> !strays.isEmpty());
    }
    if (base != null && own.commitOf(base).isEmpty()) {
      return Optional.of(
          List.of(
              new Difference(
                  "", Difference.UNKNOWN, Difference.UNKNOWN, "it lacks its commit " + base)));
    }
    return Optional.of(differences(apart(own), submodule, ".", base, "HEAD"));
  }

  private Git newRepository(Path top, @Nullable String base) {
    Git own =
        git.with("GIT_DIR", temporary.resolve("repository-" + Ids.random()))
            .with("GIT_WORK_TREE", top);
    boolean isSha256 = base != null && base.length() == 64;
    own.run("init", "--quiet", "--template=", "--object-format=" + (isSha256 ? "sha256" : "sha1"));
    return borrowing(own);
  }

  private Git apart(Git repository) {
    lenders.add(repository.pathOf("objects"));
    return borrowing(repository);
  }

  /** Each path is quoted, as it may hold a colon. */
  private Git borrowing(Git repository) {
    return repository
        .with("GIT_OBJECT_DIRECTORY", Disk.privateDirectory(temporary.resolve("objects")))
        .with(
            "GIT_ALTERNATE_OBJECT_DIRECTORIES",
            lenders.stream()
                .map(lender -> QuotedPaths.quote(FileNames.of(lender)))
                .collect(Collectors.joining(":")));
  }

  private static String treeOf(Git repository, @Nullable String commit) {
    return commit != null ? commit : repository.run("mktree");
  }
}
