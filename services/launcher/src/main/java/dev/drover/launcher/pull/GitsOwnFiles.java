package dev.drover.launcher.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.launcher.local.LocalGit;
import dev.drover.launcher.local.SearchPath;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The working files that git would run or obey: hooks, included settings, the programs that the
 * settings name, what PATH would find in place of git or of another program, and what belongs to
 * another repository. A pull leaves them as they are.
 */
final class GitsOwnFiles {
  private static final String INCLUDES = "^include(if\\..*)?\\.path$";
  private static final String PROGRAMS =
      "^(core\\.(fsmonitor|sshcommand|editor|pager)|filter\\..*|hook\\..*|diff\\.external"
          + "|diff\\..*\\.(command|textconv)|merge\\..*\\.driver|credential\\.(.*\\.)?helper)$";
  private static final String FROM_FILE = "file:";
  private static final Pattern IN_A_GIT_DIRECTORY =
      Pattern.compile("(?s)(.*/|)(config|config\\.worktree|commondir|hooks|hooks/[^/]+)");

  private final Checkout checkout;

  /** Folded paths from the top. What is above or under one counts too. */
  private final Set<String> named = new HashSet<>();

  /** The folded directories, each with a slash, that git could take for a bare repository. */
  private final Set<String> bare = new HashSet<>();

  private final boolean hooksAreAtTheTop;

  GitsOwnFiles(Checkout checkout, Tree wanted, Map<String, String> environment) {
    this.checkout = checkout;
    LocalGit git = checkout.settings();
    Path hooks =
        checkout.top().resolve(FileNames.toPath(git.line("rev-parse", "--git-path", "hooks")));
    hooksAreAtTheTop = Links.followed(hooks).equals(checkout.top());
    Stream.of(hooks, checkout.gitDirectory(), checkout.commonDirectory()).forEach(this::add);
    if (Files.isDirectory(hooks) && !hooksAreAtTheTop) {
      Disk.forEachChild(hooks, this::add);
    }
    addSettingsFiles(git);
    for (String setting : git.askFields(List.of(), "config", "-z", "--get-regexp", PROGRAMS)) {
      Stream.of(setting.split("[\\s'\"!;]+"))
          .skip(1)
          .filter(word -> word.contains("/") || word.contains("."))
          .forEach(word -> add(checkout.top().resolve(FileNames.toPath(word))));
    }
    addBareRepositories(wanted);
    addPrograms(wanted, environment);
  }

  boolean has(String path) {
    String folded = fold(path);
    Matcher inner = IN_A_GIT_DIRECTORY.matcher(folded);
    return named.stream()
            .anyMatch(own -> (folded + "/").startsWith(own + "/") || own.startsWith(folded + "/"))
        || (hooksAreAtTheTop && folded.matches("[a-z0-9]+(-[a-z0-9]+)+|update"))
        || (inner.matches() && bare.stream().anyMatch(top -> isSettingOf(top, folded)))
        || Tree.directoriesOf(path).stream()
            .anyMatch(
                directory ->
                    Files.exists(checkout.resolve(directory).resolve(".git"), NOFOLLOW_LINKS)
                        && Files.isDirectory(checkout.resolve(directory), NOFOLLOW_LINKS));
  }

  /** As a file system compares names that ignores their case and their Unicode form. */
  static String fold(String path) {
    return Normalizer.normalize(path.replaceAll("\\p{Cf}", ""), Normalizer.Form.NFKC)
        .toUpperCase(Locale.ROOT)
        .toLowerCase(Locale.ROOT);
  }

  private static boolean isSettingOf(String repository, String path) {
    return path.startsWith(repository)
        && path.substring(repository.length())
            .matches("(?s)config(\\.worktree)?|commondir|hooks(/.*)?");
  }

  /** The user's shell and the resumed CLI keep their PATH, which may lead into the checkout. */
  private void addPrograms(Tree wanted, Map<String, String> environment) {
    Set<Path> folders =
        SearchPath.entries(environment)
            .filter(Path::isAbsolute)
            .flatMap(entry -> Stream.of(entry.normalize(), Links.followed(entry)))
            .filter(folder -> folder.startsWith(checkout.top()))
            .collect(Collectors.toSet());
    for (Path folder : folders) {
      add(folder.resolve("git"));
      String prefix = fold(checkout.pathOf(folder.resolve("git"))).replaceFirst("git\\z", "");
      for (String path : wanted.paths()) {
        String name = path.substring(path.lastIndexOf('/') + 1);
        if (fold(path).equals(prefix + fold(name))
            && name.matches("[\\w.+-]+")
            && !Files.exists(checkout.resolve(path), NOFOLLOW_LINKS)
            && SearchPath.find(name, environment, file -> true).isPresent()) {
          named.add(fold(path));
        }
      }
    }
  }

  /** An included file counts also while it does not exist. */
  private void addSettingsFiles(LocalGit git) {
    List<String> all =
        git.askFields(List.of(), "config", "-z", "--show-origin", "--name-only", "--list");
    IntStream.range(0, all.size() / 2)
        .mapToObj(i -> all.get(2 * i))
        .distinct()
        .flatMap(this::fileOf)
        .forEach(this::add);
    List<String> includes =
        git.askFields(
            List.of(), "config", "-z", "--show-origin", "--type=path", "--get-regexp", INCLUDES);
    for (int i = 0; i < includes.size(); i += 2) {
      String setting = includes.get(i + 1);
      Path included = FileNames.toPath(setting.substring(setting.indexOf('\n') + 1));
      add(fileOf(includes.get(i)).findFirst().orElse(checkout.top()).resolveSibling(included));
    }
  }

  private Stream<Path> fileOf(String origin) {
    return Stream.of(origin)
        .filter(text -> text.startsWith(FROM_FILE))
        .map(text -> checkout.top().resolve(FileNames.toPath(text.substring(FROM_FILE.length()))));
  }

  /** A HEAD beside {@code refs} or {@code commondir}, whether either comes now or is here. */
  private void addBareRepositories(Tree wanted) {
    Set<String> present = new HashSet<>();
    Set<String> candidates = new HashSet<>();
    for (String path : wanted.paths()) {
      String folded = fold(path);
      present.add(folded);
      present.addAll(Tree.directoriesOf(folded));
      if (IN_A_GIT_DIRECTORY.matcher(folded).matches()) {
        candidates.add("");
        Tree.directoriesOf(path).forEach(directory -> candidates.add(directory + "/"));
      }
    }
    Predicate<String> exists =
        path ->
            present.contains(fold(path)) || Files.exists(checkout.resolve(path), NOFOLLOW_LINKS);
    candidates.stream()
        .filter(
            top ->
                exists.test(top + "HEAD")
                    && (exists.test(top + "refs") || exists.test(top + "commondir")))
        .forEach(top -> bare.add(fold(top)));
  }

  private void add(Path file) {
    Stream.of(file.normalize(), Links.followed(file))
        .filter(place -> place.startsWith(checkout.top()) && !place.equals(checkout.top()))
        .forEach(place -> named.add(fold(checkout.pathOf(place))));
  }
}
