package dev.drover.launcher.pull;

import dev.drover.launcher.local.GitMarkers;
import dev.drover.launcher.local.LocalGit;
import dev.drover.model.api.PullOptions;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A directory of the user's, and the repository that describes it.
 *
 * @param top its real path
 * @param gitDirectory this worktree's own
 * @param commonDirectory the one that all of the repository's worktrees share
 * @param git guarded, at the top
 * @param settings reads the settings as the user's own git has them. Run nothing else with it.
 * @param isPlain the directory is in no repository, so Drover keeps one for it elsewhere. That gets
 *     no HEAD.
 */
record Checkout(
    Path top,
    Path gitDirectory,
    Path commonDirectory,
    LocalGit git,
    LocalGit settings,
    boolean isPlain) {
  private static final int RECENT_COMMITS = 200;
  private static final int MAX_WALKED = 200_000;

  /** The checkout in which that git runs, if it is in one. */
  static Optional<Checkout> around(LocalGit git) {
    return git.ask("rev-parse", "--show-toplevel")
        .map(top -> of(git, FileNames.toPath(top), false));
  }

  /** For a directory in no repository. {@code repository} exists. */
  static Checkout ofPlain(LocalGit git, Path directory, Path repository) {
    return of(git.with("GIT_DIR", repository).with("GIT_WORK_TREE", directory), directory, true);
  }

  private static Checkout of(LocalGit git, Path top, boolean isPlain) {
    LocalGit own = git.at(top);
    return new Checkout(
        Links.followed(top),
        directoryOf(own, "--git-dir"),
        directoryOf(own, "--git-common-dir"),
        own.guarded(),
        own,
        isPlain);
  }

  private static Path directoryOf(LocalGit git, String option) {
    return Links.followed(
        FileNames.toPath(git.line("rev-parse", "--path-format=absolute", option)));
  }

  Optional<String> head() {
    return git.commitOf("HEAD");
  }

  Optional<String> branch() {
    return git.ask("symbolic-ref", "--quiet", "--short", "HEAD");
  }

  String objectFormat() {
    return git.line("rev-parse", "--show-object-format");
  }

  Path resolve(String path) {
    return FileNames.resolve(top, path);
  }

  /** The path of a file in the checkout, as git writes it. */
  String pathOf(Path file) {
    return FileNames.of(file).substring(FileNames.of(top).length()).replaceFirst("^/", "");
  }

  /** HEAD's latest commits, ever fewer of its older ones, and the tips of the latest branches. */
  List<String> sampleOfCommits() {
    if (head().isEmpty()) {
      return List.of();
    }
    List<String> history =
        git.lines(List.of(), "rev-list", "--max-count=" + MAX_WALKED, "HEAD", "--");
    Set<String> sample = new LinkedHashSet<>();
    for (int i = 0; i < history.size(); i += i < RECENT_COMMITS ? 1 : i / 20) {
      sample.add(history.get(i));
    }
    sample.add(history.get(history.size() - 1));
    sample.addAll(
        git.lines(
            List.of(),
            "for-each-ref",
            "--sort=-committerdate",
            "--count=" + (PullOptions.MAX_HAVE - sample.size()),
            "--format=%(objectname)",
            "refs/heads",
            "refs/remotes"));
    return List.copyOf(sample);
  }

  /** Refuses a checkout in which git has work under way. */
  void checkSettled() {
    if (GitMarkers.showUnfinishedWork(gitDirectory)
        || Files.exists(gitDirectory.resolve("BISECT_START"))
        || !git.fields("ls-files", "-z", "--unmerged").isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "This checkout has conflicts, or is in the middle of a merge, a rebase or the like. Finish that (see git status), or pull with --worktree PATH.");
    }
    Path lock = gitDirectory.resolve("index.lock");
    if (Files.exists(lock)) {
      throw ErrorCode.CONFLICT.exception(
          "Another git is at work in this checkout. Wait for it, or if there is none, delete "
              + lock
              + ".");
    }
  }
}
