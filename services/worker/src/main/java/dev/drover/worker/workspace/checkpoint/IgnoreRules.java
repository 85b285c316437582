package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one repository ignores. Git is asked only about new names, and again once its rules have
 * changed. If git cannot say, nothing is ignored.
 */
final class IgnoreRules {
  private final Repository repository;

  /** The path of the repository's top in the tree, with a slash at its end unless it is empty. */
  private final String prefix;

  private final List<FileNode> questions = new ArrayList<>();
  private List<Path> ruleFiles = List.of();
  private List<Optional<FileStat>> ruleStats = List.of();
  private @Nullable Path index;
  private Optional<FileStat> indexStat = Optional.empty();
  private @Nullable NavigableSet<String> trackedAnyway;

  IgnoreRules(Path top, String path) {
    this.repository = Repository.at(top);
    this.prefix = path.isEmpty() ? "" : path + "/";
  }

  /** Call it as a scan begins. True if rules outside the {@code .gitignore} files have changed. */
  boolean refresh(Git git) {
    List<Optional<FileStat>> before = ruleStats;
    ruleStats = statsOfRules();
    if (index == null || !Files.exists(index) || !ruleStats.equals(before)) {
      locate(git);
      ruleStats = statsOfRules();
    }
    Optional<FileStat> indexNow = Optional.ofNullable(index).flatMap(FileStat::ifPresent);
    if (!indexNow.equals(indexStat)) {
      trackedAnyway = null;
    }
    indexStat = indexNow;
    return !ruleStats.equals(before);
  }

  void ask(FileNode node) {
    questions.add(node);
  }

  /** Sets {@link FileNode#matchesRule} of those that were asked about. False if there were none. */
  boolean answer(Git git) {
    if (questions.isEmpty()) {
      return false;
    }
    // With "./" in front, a colon begins no pathspec magic.
    List<String> paths =
        questions.stream().map(node -> "./" + node.path.substring(prefix.length())).toList();
    Set<String> matching =
        Set.copyOf(
            repository
                .fields(
                    git.withInput(FileNames.join(paths)),
                    "check-ignore",
                    "--no-index",
                    "-z",
                    "--stdin")
                .orElse(List.of()));
    for (int i = 0; i < paths.size(); i++) {
      questions.get(i).matchesRule = matching.contains(paths.get(i));
    }
    questions.clear();
    if (!matching.isEmpty()) {
      trackedAnyway = null;
    }
    return true;
  }

  /** Whether the index has this path, or one below it, although a rule matches. */
  boolean tracks(FileNode node, Git git) {
    if (trackedAnyway == null) {
      trackedAnyway =
          new TreeSet<>(
              repository
                  .fields(git, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
                  .orElse(List.of()));
    }
    String path = node.path.substring(prefix.length());
    return trackedAnyway.contains(path)
        || requireNonNullElse(trackedAnyway.ceiling(path + "/"), "").startsWith(path + "/");
  }

  /** A {@code .git} file counts too, as it says whose rules hold. */
  private List<Optional<FileStat>> statsOfRules() {
    Optional<FileStat> link =
        FileStat.ifPresent(repository.top().resolve(".git")).filter(stat -> !stat.isDirectory());
    return Stream.concat(Stream.of(link), ruleFiles.stream().map(FileStat::ifPresent)).toList();
  }

  private void locate(Git git) {
    List<Path> found =
        repository
            .ask(
                git,
                "rev-parse",
                "--git-path",
                "index",
                "--git-path",
                "info/exclude",
                "--git-path",
                "config")
            .stream()
            .flatMap(String::lines)
            .map(path -> FileNames.resolve(repository.top(), path))
            .toList();
    index = found.isEmpty() ? null : found.get(0);
    Stream<Path> configured =
        repository.ask(git, "config", "--path", "core.excludesFile").stream()
            .map(path -> FileNames.resolve(repository.top(), path));
    Stream<Path> inHome = Stream.of(".gitconfig", ".config/git/ignore").map(git.home()::resolve);
    ruleFiles =
        Stream.of(found.stream().skip(1), configured, inHome).flatMap(files -> files).toList();
  }
}
