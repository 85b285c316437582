package dev.drover.launcher.imports;

import dev.drover.launcher.local.LocalGit;
import dev.drover.model.DroverException;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an import takes of the user's directory. In a repository that is the whole repository.
 *
 * @param root what becomes the workspace
 * @param directory where the conversation was held: the root, or under it
 * @param history absent for a directory in no repository
 * @param changes what differs from HEAD and is not ignored
 * @param leftOut by path, why each further file stays
 * @param usesLfs some of its files are in Git LFS
 */
record LocalWork(
    Path root,
    Path directory,
    @Nullable LocalHistory history,
    List<Change> changes,
    Map<String, String> leftOut,
    boolean usesLfs) {

  /** A file or a link that is uploaded, or a path that is gone. */
  record Change(Kind kind, String path, long bytes) {}

  /** How a path differs. */
  enum Kind {
    CHANGED,
    UNTRACKED,
    DELETED
  }

  static LocalWork in(
      Path directory,
      Map<String, String> environment,
      boolean useOrigin,
      PrivateFiles rules,
      Path temporary) {
    LocalGit here = LocalGit.in(directory, environment).withSetting("core.fsmonitor", "false");
    Optional<Path> top = topOf(here);
    Path root = top.orElse(directory);
    PrivateFiles.checkIsAProject(root, environment);
    LocalGit git = top.isPresent() ? here.at(root) : standIn(here, root, temporary);
    LocalHistory history = top.isPresent() ? LocalHistory.of(git, useOrigin, temporary) : null;
    Map<String, Change> changes = new TreeMap<>();
    Map<String, String> leftOut = new TreeMap<>();
    for (String line : statusOf(git)) {
      String path = line.substring(3).replaceFirst("/\\z", "");
      Change change = changeOf(root, line.substring(0, 2), path);
      objectionTo(root, change)
          .or(() -> rules.reasonToKeep(root, path, change.kind() == Kind.UNTRACKED))
          .ifPresentOrElse(why -> leftOut.put(path, why), () -> changes.put(path, change));
    }
    boolean usesLfs = !git.fields("ls-files", "-z", "--", ":(attr:filter=lfs)").isEmpty();
    LocalWork work =
        new LocalWork(root, directory, history, List.copyOf(changes.values()), leftOut, usesLfs);
    work.checkSize();
    return work;
  }

  /** Where the conversation was held, from the root, unless it is the root. */
  @Nullable String subdirectory() {
    return root.equals(directory)
        ? null
        : root.relativize(directory).toString().replace(File.separatorChar, '/');
  }

  long bytes() {
    return changes.stream().mapToLong(Change::bytes).sum();
  }

  private void checkSize() {
    long bundle =
        history == null || history.bundle() == null ? 0 : history.bundle().toFile().length();
    if (changes.size() > ImportManifest.MAX_FILES
        || bytes() + bundle > ImportManifest.MAX_UNPACKED_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "An import takes at most %d files and %d MiB, and %s has %d files and %d MiB to upload. Push your commits, or list large files in .gitignore."
              .formatted(
                  ImportManifest.MAX_FILES,
                  ImportManifest.MAX_UNPACKED_BYTES >> 20,
                  root,
                  changes.size(),
                  (bytes() + bundle) >> 20));
    }
  }

  /** A directory that its repository ignores is no part of it. */
  private static Optional<Path> topOf(LocalGit git) {
    try {
      git.with("LC_ALL", "C").line("rev-parse", "--show-toplevel");
    } catch (DroverException e) {
      if (ErrorCode.GIT_FAILED.matches(e)
          && String.valueOf(e.getMessage()).contains("not a git repository")) {
        return Optional.empty();
      }
      throw e;
    }
    boolean isIgnored =
        !git.line("rev-parse", "--show-prefix").isEmpty()
            && git.ask("check-ignore", "--quiet", ".").isPresent();
    return isIgnored
        ? Optional.empty()
        : git.ask("rev-parse", "--show-toplevel").map(FileNames::toPath);
  }

  /** An empty repository elsewhere, so that git applies the directory's ignore files. */
  private static LocalGit standIn(LocalGit git, Path root, Path temporary) {
    Path repository = temporary.resolve("stand-in");
    git.at(temporary).line("init", "--quiet", "--template=", repository.toString());
    return git.with("GIT_DIR", repository.resolve(".git")).with("GIT_WORK_TREE", root);
  }

  /** Untracked files come last, so they win over the same path's removal from the index. */
  private static List<String> statusOf(LocalGit git) {
    return git.fields(
        "status",
        "--porcelain=v1",
        "-z",
        "--untracked-files=all",
        "--ignore-submodules=none",
        "--no-renames");
  }

  /** What has left the index may still be on the disk, and ignored. */
  private static Change changeOf(Path root, String state, String path) {
    Path file = FileNames.resolve(root, path);
    Optional<BasicFileAttributes> found = Disk.attributes(file);
    boolean isBehindALink =
        Stream.iterate(file.getParent(), parent -> !root.equals(parent), Path::getParent)
            .anyMatch(Files::isSymbolicLink);
    if (state.contains("D") || found.isEmpty() || isBehindALink) {
      return new Change(Kind.DELETED, path, 0);
    }
    return new Change(
        state.equals("??") ? Kind.UNTRACKED : Kind.CHANGED,
        path,
        found.get().isRegularFile() ? found.get().size() : 0);
  }

  private static Optional<String> objectionTo(Path root, Change change) {
    Path file = FileNames.resolve(root, change.path());
    if (change.path().indexOf('\0') >= 0) {
      return Optional.of("its name is not UTF-8");
    }
    if (change.kind() == Kind.DELETED || Files.isSymbolicLink(file)) {
      return Optional.empty();
    }
    if (Files.isDirectory(file)) {
      return Optional.of("a submodule's changes, or a repository of its own");
    }
    return Files.isRegularFile(file) ? Optional.empty() : Optional.of("not a regular file");
  }
}
