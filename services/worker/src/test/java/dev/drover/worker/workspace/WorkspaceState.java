package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparingInt;

import dev.drover.platform.disk.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an agent can see of a workspace: its files, and what git says of each repository in it. */
final class WorkspaceState {
  private static final Pattern IN_GIT_DIRECTORY = Pattern.compile("(^|/)\\.git(/|\\z)");
  private static final Pattern POINTER =
      Pattern.compile("(^|/)(\\.git|gitdir|commondir|alternates|config|config\\.worktree)\\z");

  /** The settings that change what git makes of the files. */
  private static final Pattern SETTING =
      Pattern.compile(
          "core\\.(autocrlf|eol|filemode|symlinks|ignorecase|sparsecheckout\\w*)=.*"
              + "|status\\.showuntrackedfiles=.*");

  /** One line of what git says. {@code aspect} is the question, such as {@code refs}. */
  record Fact(String aspect, String text) {}

  /**
   * A repository that git can open.
   *
   * @param prefix its directory in the workspace with a final slash, or empty
   * @param common the full path of the git directory that has its objects and refs
   * @param linked it is a linked worktree
   * @param tracked the paths in its index, from the top of the workspace
   * @param matched the files and the directories that its ignore rules match, likewise
   * @param damage what {@code git fsck} says, if it fails
   */
  record Repository(
      String prefix,
      String common,
      boolean linked,
      Set<Fact> facts,
      List<String> tracked,
      List<String> matched,
      List<String> damage) {
    boolean ignores(String path) {
      return matched.stream().anyMatch(it -> isAtOrUnder(path, it))
          && tracked.stream().noneMatch(it -> isAtOrUnder(it, path));
    }

    private static boolean isAtOrUnder(String path, String directory) {
      return (path + "/").startsWith(directory + "/");
    }
  }

  private final String root;
  private final Map<String, DirectoryListing.Entry> files;
  private final List<Repository> repositories;

  private WorkspaceState(
      String root, Map<String, DirectoryListing.Entry> files, List<Repository> repositories) {
    this.root = root;
    this.files = files;
    this.repositories = repositories;
  }

  static WorkspaceState of(WorkerDisk disk, Path directory) {
    Path answers = Disk.emptyDirectory(disk.home.resolve("answers"));
    disk.sh(directory, "exec bash '%s' '%s'".formatted(Scenario.script("observe.sh"), answers));
    String root = DirectoryListing.nameOf(directory) + "/";
    return new WorkspaceState(
        root,
        DirectoryListing.read(directory),
        Disk.children(answers).stream()
            .map(Path::toString)
            .filter(file -> file.endsWith(".places"))
            .map(file -> repository(root, file.replaceFirst("places$", "")))
            .toList());
  }

  static boolean isInGitDirectory(String path) {
    return IN_GIT_DIRECTORY.matcher(path).find();
  }

  /** Those that a checkpoint must hold. */
  List<Repository> repositories() {
    return repositories.stream().filter(repository -> !isIgnored(repository)).toList();
  }

  /**
   * How a restored copy falls short of this original, with a line for each difference.
   *
   * @param users the repository that a worktree is made from, as it was before the session
   * @param warned the restore has said that it lacks something
   */
  List<String> differencesOf(WorkspaceState copy, Repository users, boolean warned) {
    List<String> differences = new ArrayList<>();
    compareFiles(copy, differences);
    for (Repository original : repositories()) {
      if (isCutOff(original) && warned) {
        continue;
      }
      copy.repositoryAt(original.prefix())
          .ifPresentOrElse(
              restored -> compare(original, restored, users, differences),
              () -> differences.add("repository: git cannot open ./" + original.prefix()));
    }
    return differences;
  }

  /** Where git would be led out of this workspace, or into the directory of another worker. */
  List<String> pointersTo(List<Path> otherWorkers) {
    List<String> pointers = new ArrayList<>();
    repositories.stream()
        .filter(repository -> !repository.common().startsWith(root))
        .forEach(it -> pointers.add("pointer: ./%s uses %s".formatted(it.prefix(), it.common())));
    files.forEach(
        (path, entry) -> {
          if (isInGitDirectory(path)
              && POINTER.matcher(path).find()
              && Files.isRegularFile(entry.file())) {
            String text = new String(Disk.read(entry.file()), ISO_8859_1);
            otherWorkers.stream()
                .filter(worker -> text.contains(DirectoryListing.nameOf(worker) + "/"))
                .forEach(worker -> pointers.add("pointer: %s names %s".formatted(path, worker)));
          }
        });
    return pointers;
  }

  /**
   * Once a linked worktree's own {@code .git} file is gone, the git directories of its submodules
   * and inner worktrees are just places outside the workspace. Only their files are saved.
   */
  private boolean isCutOff(Repository repository) {
    return !repository.common().startsWith(root)
        && repositoryAt("").filter(Repository::linked).isEmpty();
  }

  /** An ignored file may be missing, but it may not be wrong. */
  private void compareFiles(WorkspaceState copy, List<String> differences) {
    Stream.concat(files.keySet().stream(), copy.files.keySet().stream())
        .distinct()
        .filter(path -> !isInGitDirectory(path))
        .filter(path -> !contentOf(path).equals(copy.contentOf(path)))
        .filter(path -> copy.files.containsKey(path) || !(isIgnored(path) || ignoresItself(path)))
        .forEach(
            path ->
                differences.add(
                    "files: %s was %s, and is %s"
                        .formatted(path, contentOf(path), copy.contentOf(path))));
  }

  private static void compare(
      Repository original, Repository restored, Repository users, List<String> differences) {
    Set<Fact> expected = new LinkedHashSet<>(original.facts());
    Set<Fact> actual = new LinkedHashSet<>(restored.facts());
    if (original.common().equals(users.common())) {
      // A linked worktree also sees the user's refs. Its copy needs none, and may not have all.
      for (Fact fact : users.facts()) {
        if (fact.aspect().equals("refs") || fact.aspect().equals("stash")) {
          expected.remove(fact);
          if (!fact.text().contains("private") && !fact.text().startsWith("refs/stash")) {
            actual.remove(fact);
          }
        }
      }
    }
    String line = "%s: ./%s %s %s";
    expected.stream()
        .filter(fact -> !actual.contains(fact))
        .forEach(
            it ->
                differences.add(line.formatted(it.aspect(), original.prefix(), "lost", it.text())));
    actual.stream()
        // A linked worktree's copy may have commits that git gc has since taken from the original.
        .filter(fact -> !expected.contains(fact) && !fact.aspect().equals("needed"))
        .forEach(
            it ->
                differences.add(
                    line.formatted(it.aspect(), original.prefix(), "gained", it.text())));
    if (original.damage().isEmpty()) {
      restored
          .damage()
          .forEach(it -> differences.add(line.formatted("fsck", original.prefix(), "says", it)));
    }
  }

  /** As a {@code .venv} does, with a {@code .gitignore} that matches all that it holds. */
  private boolean ignoresItself(String directory) {
    return files.containsKey(directory + "/.gitignore")
        && files.keySet().stream()
            .filter(path -> path.startsWith(directory + "/"))
            .allMatch(this::isIgnored);
  }

  private String contentOf(String path) {
    DirectoryListing.Entry entry = files.get(path);
    return entry == null ? "absent" : entry.content();
  }

  private Optional<Repository> repositoryAt(String prefix) {
    return repositories.stream().filter(it -> it.prefix().equals(prefix)).findAny();
  }

  /** The innermost repository around a path decides, unless that repository is itself ignored. */
  private boolean isIgnored(String path) {
    return repositories.stream()
        .filter(repository -> path.startsWith(repository.prefix()))
        .max(comparingInt(repository -> repository.prefix().length()))
        .filter(repository -> isIgnored(repository) || repository.ignores(path))
        .isPresent();
  }

  private boolean isIgnored(Repository repository) {
    String prefix = repository.prefix();
    return !prefix.isEmpty() && isIgnored(prefix.substring(0, prefix.length() - 1));
  }

  /** {@code answers} is how the names of the files that observe.sh wrote for it begin. */
  private static Repository repository(String root, String answers) {
    List<String> places = split(answers + "places", "\0");
    String prefix = (places.get(0) + "/").substring(root.length());
    Set<Fact> facts = new LinkedHashSet<>();
    split(answers + "status", "\0").forEach(line -> facts.add(new Fact("status", line)));
    List<String> index = split(answers + "index", "\0");
    index.forEach(line -> facts.add(new Fact("index", line)));
    List<String> tracked =
        index.stream().map(line -> prefix + line.substring(line.indexOf('\t') + 1)).toList();
    List<String> matched =
        split(answers + "rules", "\0").stream()
            .filter(line -> line.startsWith("! "))
            .map(line -> prefix + line.substring(2).replaceFirst("/\\z", ""))
            .toList();
    for (String aspect : List.of("refs", "stash", "operation", "needed")) {
      split(answers + aspect, "\n").forEach(line -> facts.add(new Fact(aspect, line)));
    }
    List<String> stash = split(answers + "stash", "\n");
    stash.stream()
        .filter(line -> !line.endsWith("private"))
        .reduce((newer, older) -> newer + ", " + older)
        .ifPresent(order -> facts.add(new Fact("stash order", order)));
    Map<String, String> settings = new TreeMap<>();
    split(answers + "settings", "\n").stream()
        .filter(SETTING.asMatchPredicate())
        .forEach(line -> settings.put(line.substring(0, line.indexOf('=')), line));
    settings.values().forEach(line -> facts.add(new Fact("settings", line)));
    String common = places.get(2);
    return new Repository(
        prefix,
        common,
        !common.equals(places.get(1)),
        facts,
        tracked,
        matched,
        split(answers + "fsck", "\n"));
  }

  private static List<String> split(String file, String separator) {
    return Files.exists(Path.of(file))
        ? Pattern.compile(separator)
            .splitAsStream(new String(Disk.read(Path.of(file)), ISO_8859_1))
            .filter(line -> !line.isEmpty())
            .toList()
        : List.of();
  }
}
