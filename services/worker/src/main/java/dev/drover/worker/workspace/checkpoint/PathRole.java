package dev.drover.worker.workspace.checkpoint;

import java.util.regex.Pattern;

/** What a path in a workspace is to git, which decides how a checkpoint copies it. */
enum PathRole {
  /** Outside any git directory. */
  WORK,
  GIT_DIRECTORY,
  /** Refs, logs, and the state of a merge or a rebase. */
  STATE,
  /** What has a checksum, so that a mask would damage it: objects and indexes. */
  BINARY,
  SETTINGS,
  /** A file whose lines are paths: {@code .git}, {@code gitdir}, {@code commondir}, alternates. */
  POINTER,
  /** The directory is kept, but not the programs in it. */
  HOOKS,
  /** Hooks; locks, whose holders are not restored; and caches. */
  LEFT_OUT;

  private static final Pattern CACHE =
      Pattern.compile(
          "multi-pack-index.*|commit-graphs?|packs|http-alternates|\\.?tmp.*|incomplete|cache|logs");

  /** The role of what a directory of this role holds. */
  PathRole of(String name, boolean isDirectory) {
    if (!isDirectory && this != WORK && name.endsWith(".lock")) {
      return LEFT_OUT;
    }
    return switch (this) {
      case WORK -> !name.equals(".git") ? WORK : isDirectory ? GIT_DIRECTORY : POINTER;
      case GIT_DIRECTORY ->
          switch (name) {
            case "hooks" -> isDirectory ? HOOKS : LEFT_OUT;
            case "gc.pid", "gc.log" -> LEFT_OUT;
            case "objects", "lfs", "index", "reftable" -> BINARY;
            case "config", "config.worktree" -> SETTINGS;
            case "gitdir", "commondir" -> POINTER;
            default -> name.startsWith("sharedindex.") ? BINARY : STATE;
          };
      case BINARY ->
          name.equals("alternates") ? POINTER : CACHE.matcher(name).matches() ? LEFT_OUT : BINARY;
      case HOOKS -> LEFT_OUT;
      default -> STATE;
    };
  }

  /** Git knows a bare repository, or a submodule's or a worktree's directory, by these names. */
  static boolean looksLikeGitDirectory(FileNode directory) {
    return directory.child("HEAD") != null
        && (directory.child("commondir") != null
            || (directory.child("objects") != null && directory.child("refs") != null));
  }
}
