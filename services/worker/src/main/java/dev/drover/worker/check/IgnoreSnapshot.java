package dev.drover.worker.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A copy of git's ignore rules as they were at one time, so that a rule which is added later hides
 * nothing.
 *
 * @param prefix the workspace's path in its repository, with a slash at its end unless it is empty
 * @param files the rules in Latin-1, by their path in the repository
 */
record IgnoreSnapshot(String prefix, Map<String, String> files) {
  private static final String EXCLUDE = ".git/info/exclude";
  private static final int MAX_FILES = 1000;
  private static final int MAX_FILE_BYTES = 256 * 1024;

  /** {@code ignoreFiles} are paths in the workspace. */
  static IgnoreSnapshot of(PreparedCopy workspace, List<String> ignoreFiles) {
    Git git = workspace.git();
    boolean hasRepository = workspace.metadata().start() != null;
    String prefix = hasRepository ? git.ask("rev-parse", "--show-prefix").orElse("") : "";
    Map<String, String> files = new TreeMap<>();
    ignoreFiles.stream()
        .sorted(Comparator.comparingInt(String::length))
        .limit(MAX_FILES)
        .forEach(
            path ->
                files.put(
                    prefix + path, read(git, FileNames.resolve(workspace.directory(), path))));
    Path above = workspace.directory();
    for (String inner = prefix; !inner.isEmpty(); ) {
      inner = inner.replaceFirst("[^/]*/$", "");
      above = above.resolve("..");
      files.put(inner + ".gitignore", read(git, above.resolve(".gitignore")));
    }
    if (hasRepository) {
      files.put(EXCLUDE, excludesOf(git));
    }
    files.values().removeIf(String::isBlank);
    return new IgnoreSnapshot(prefix, files);
  }

  /** Those of the workspace's paths that these rules ignore. */
  Set<String> among(Collection<String> paths, PreparedCopy workspace) {
    if (files.isEmpty() || paths.isEmpty()) {
      return Set.of();
    }
    Git git = emptyRepository(workspace);
    // With "./" in front, a colon begins no pathspec magic.
    String start = "./" + prefix;
    return Repository.at(git.directory())
        .fields(
            git.withInput(FileNames.join(paths.stream().map(start::concat).toList())),
            "check-ignore",
            "--no-index",
            "-z",
            "--stdin")
        .orElse(List.of())
        .stream()
        .map(path -> path.substring(start.length()))
        .collect(Collectors.toSet());
  }

  /**
   * A repository with these rules and nothing else. It takes the place of all in the copy's
   * temporary directory.
   */
  Git emptyRepository(PreparedCopy workspace) {
    Git git = Git.in(workspace.copy().emptyTemporary(), workspace.commands());
    git.run("init", "--quiet", "--template=");
    files.forEach(
        (path, rules) -> {
          Path file = FileNames.resolve(git.directory(), path);
          Disk.privateDirectory(requireNonNull(file.getParent()));
          Disk.writeAtomically(file, rules.getBytes(ISO_8859_1), false);
        });
    return git.withSetting("core.excludesFile", "/dev/null");
  }

  /** The user's rules for all repositories, and then this repository's own, which win. */
  private static String excludesOf(Git git) {
    Stream<String> users =
        Stream.of(
            git.ask("config", "--path", "core.excludesFile")
                .orElse(git.home().resolve(".config/git/ignore").toString()));
    return Stream.concat(users, git.ask("rev-parse", "--git-path", "info/exclude").stream())
        .map(path -> read(git, Confinement.real(git.directory().resolve(path))))
        .collect(Collectors.joining("\n"));
  }

  private static String read(Git git, Path file) {
    return Files.isRegularFile(file, NOFOLLOW_LINKS)
            && git.mayTouch(file)
            && file.toFile().length() <= MAX_FILE_BYTES
        ? new String(Disk.read(file), ISO_8859_1)
        : "";
  }
}
