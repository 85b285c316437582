package dev.drover.worker.workspace.worktree;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The repository that a worktree session comes from. Its git runs outside the session's sandbox, so
 * that the sandbox never sees the user's other branches.
 */
public final class UserRepository {
  final Git git;

  /** The git directory that all of its worktrees share, with links followed. */
  public final Path common;

  /** What is read here goes into a sandbox. */
  final boolean feedsSandbox;

  private @Nullable UserSettings settings;

  public UserRepository(Git git, Path common, boolean feedsSandbox) {
    // A sandboxed session in the user's directory can write its settings, and those of a remote
    // name programs. So no missing object is fetched on behalf of a sandbox.
    this.git =
        (feedsSandbox ? git.with("GIT_ALLOW_PROTOCOL", "none") : git)
            .with("GIT_NO_REPLACE_OBJECTS", 1);
    this.common = common;
    this.feedsSandbox = feedsSandbox;
  }

  /** {@code path} is any directory of a checkout, or a bare repository. */
  public static UserRepository open(String path, AllowedDirectories roots, CommandRunner commands) {
    Git git = Git.in(roots.resolve(path), commands.unconfined());
    Path common;
    try {
      common = realPathOf(git.directory().resolve(git.run("rev-parse", "--git-common-dir")));
    } catch (DroverException e) {
      throw new DroverException(
          e.code(),
          "A worktree needs a git repository at %s. %s".formatted(path, e.getMessage()),
          e);
    }
    if (commands.isConfined()) {
      roots.resolve(common.toString());
    }
    return new UserRepository(git, common, commands.isConfined());
  }

  static Path realPathOf(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException e) {
      throw Disk.failure("find", path, e);
    }
  }

  public String commitOf(String revision) {
    return git.commitOf(revision)
        .orElseThrow(
            () ->
                ErrorCode.REF_NOT_FOUND.exception(
                    "The repository at %s has no commit '%s'. Fetch or commit it, or give another ref."
                        .formatted(git.directory(), revision)));
  }

  /** The branch that work which starts at {@code ref} is meant for. */
  Optional<String> targetFor(@Nullable String ref) {
    return Optional.ofNullable(ref)
        .flatMap(this::branchNamedBy)
        .or(git::branch)
        .or(() -> branchNamedBy("refs/remotes/origin/HEAD"));
  }

  UserSettings settings() {
    if (settings == null) {
      settings = UserSettings.of(git);
    }
    return settings;
  }

  /** The text of a config file for a repository that shares nothing with this one. */
  String settingsForCopy(@Nullable String target) {
    StringBuilder text = new StringBuilder(settings().harmless());
    Optional<String> origin =
        settings()
            .get("remote.origin.url")
            .flatMap(named -> git.ask("remote", "get-url", "origin"));
    if (origin.isPresent()) {
      text.append(UserSettings.line("remote.origin.url", portable(origin.get())))
          .append(UserSettings.line("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"));
      String branch = "branch." + target;
      if (settings().get(branch + ".remote").equals(Optional.of("origin"))) {
        text.append(UserSettings.line(branch + ".remote", "origin"));
        settings()
            .get(branch + ".merge")
            .ifPresent(upstream -> text.append(UserSettings.line(branch + ".merge", upstream)));
      }
    }
    return text.toString();
  }

  /** As {@link GitFiles#read}. Empty if it is missing, or not to be read. */
  String read(Path file) {
    return mayRead(file) ? GitFiles.read(file) : "";
  }

  /** No link is followed on behalf of a sandbox, as an agent may have left it there. */
  boolean mayRead(Path file) {
    return Files.isRegularFile(file) && (!feedsSandbox || realPathOf(file).equals(file));
  }

  /** With no login but the user name that SSH needs, and with no relative path. */
  private String portable(String url) {
    if (url.matches("(?s)/.*|[^/]*:.*")) {
      return url.replaceFirst("^((?:git\\+)?ssh://[^/:@]*)(?::[^/]*)?@", "$1@")
          .replaceFirst("^(?!(?:git\\+)?ssh:)((?:\\w+::)?[\\w+.-]+://)[^/]*@", "$1");
    }
    Path top = git.ask("rev-parse", "--show-toplevel").map(Path::of).orElse(common);
    return top.resolve(url).normalize().toString();
  }

  private Optional<String> branchNamedBy(String ref) {
    return git.ask(
            "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref)
        .filter(name -> name.matches("refs/(heads|remotes/[^/]+)/.+"))
        .map(name -> name.replaceFirst("refs/(heads|remotes/[^/]+)/", ""));
  }
}
