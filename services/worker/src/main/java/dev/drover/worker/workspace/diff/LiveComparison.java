package dev.drover.worker.workspace.diff;

import dev.drover.model.Ids;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.Difference;
import dev.drover.platform.diff.GitRunner;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.Selection;
import dev.drover.platform.diff.SizeBudget;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.diff.WorkingTree.Reading;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a workspace's files, as they are now, with a commit. New objects go to a temporary
 * directory, which borrows from each repository, so none of those changes. Use an instance once.
 */
final class LiveComparison {
  private final Git git;
  private final Path temporary;
  private final List<Path> lenders = new ArrayList<>();
  private final Selection selection;

  /** The ids of the blobs that were not stored, as the selection takes stand-ins for them. */
  private final Set<String> onlyHashed = new HashSet<>();

  /** {@code temporary} is a directory that the caller empties once it has read the result. */
  LiveComparison(Git git, Path temporary, Selection selection) {
    this.selection = selection;
    this.git = git;
    this.temporary = temporary;
  }

  /** With the workspace's own repository, which must hold the base. */
  Comparison against(@Nullable String base) {
    Path top = WorkingTree.topOf(git);
    Git repository = apart(git.at(top).with("GIT_WORK_TREE", top));
    String pathspec = WorkingTree.pathspecOf(git, top);
    return comparison(
        repository, reading -> differences(repository, top, pathspec, base, "HEAD", reading));
  }

  /** For a workspace that has no repository, or one that has lost the base. */
  Comparison against(@Nullable String base, List<Path> objectDirectories) {
    lenders.addAll(objectDirectories);
    Git repository = newRepository(git.directory(), base);
    String tracked = treeOf(repository, base);
    return comparison(
        repository,
        reading -> differences(repository, git.directory(), ".", base, tracked, reading));
  }

  /** Reads the selected files, and reads again if it turns out that a rename needs more. */
  private Comparison comparison(Git repository, Function<Reading, List<Difference>> read) {
    List<Difference> outline = read.apply(readingOf(selection::selects));
    Set<String> needed = selection.neededOf(outline);
    List<Difference> differences =
        needed.stream().allMatch(selection::selects)
            ? outline
            : read.apply(readingOf(needed::contains));
    GitRunner own = new WorkspaceGit(borrowing(repository));
    return Comparison.of(
        own,
        temporary,
        differences.stream()
            .filter(each -> needed.contains(each.path()))
            .map(
                each ->
                    new Difference(
                        each.path(),
                        stored(own, each.from()),
                        stored(own, each.to()),
                        each.omitted()))
            .toList());
  }

  private Reading readingOf(Predicate<String> wanted) {
    return new Reading(new SizeBudget(), wanted, selection::takesStandIn);
  }

  /** Both sides get the stand-in, so that git still sees a move or a new mode. */
  private @Nullable Version stored(GitRunner own, @Nullable Version version) {
    if (version == null || !onlyHashed.contains(version.id())) {
      return version;
    }
    byte[] id = own.run(Selection.standInFor(version.id()), "hash-object", "-w", "--stdin");
    return new Version(version.mode(), FileNames.decode(id).strip());
  }

  /** Each submodule that is checked out shows its files in place of its gitlink. */
  private List<Difference> differences(
      Git repository,
      Path top,
      String pathspec,
      @Nullable String base,
      String tracked,
      Reading reading) {
    WorkingTree files =
        WorkingTree.toCompare(
            repository, top, pathspec, treeOf(repository, base), tracked, temporary, reading);
    Map<String, Difference> differences = new TreeMap<>();
    files.differences().forEach(d -> differences.put(d.path(), d));
    files.onlyHashed().stream()
        .flatMap(path -> Stream.ofNullable(differences.get(path)))
        .filter(each -> each.omitted() == null)
        .flatMap(each -> Stream.ofNullable(each.to()))
        .forEach(version -> onlyHashed.add(version.id()));
    for (Map.Entry<String, String> submodule : files.submodules().entrySet()) {
      String path = submodule.getKey();
      Difference moved = differences.get(path);
      Version was =
          moved == null ? new Version(Version.GITLINK, submodule.getValue()) : moved.from();
      String commit = was != null && was.isGitlink() ? was.id() : null;
      Optional<List<Difference>> inside =
          inside(FileNames.resolve(top, path), commit, reading.inside(path));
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
  private Optional<List<Difference>> inside(
      Path submodule, @Nullable String base, Reading reading) {
    boolean gitCanBeToldOfIt = FileNames.of(submodule).equals(submodule.toString());
    if (!gitCanBeToldOfIt || !WorkingTree.holdsFiles(submodule)) {
      return Optional.empty();
    }
    Git own = git.with("GIT_DIR", submodule.resolve(".git")).with("GIT_WORK_TREE", submodule);
    if (!own.hasRepository()) {
      Git empty = newRepository(submodule, base);
      return Optional.of(differences(empty, submodule, ".", null, "HEAD", reading))
          .filter(strays -> !strays.isEmpty());
    }
    if (base != null && own.commitOf(base).isEmpty()) {
      return Optional.of(
          List.of(
              new Difference(
                  "", Difference.UNKNOWN, Difference.UNKNOWN, "it lacks its commit " + base)));
    }
    return Optional.of(differences(apart(own), submodule, ".", base, "HEAD", reading));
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
