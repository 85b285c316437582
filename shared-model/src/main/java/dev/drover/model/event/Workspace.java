package dev.drover.model.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Where a session's agent works.
 *
 * @param path a full path on the worker: the directory itself, or the repository that a worktree is
 *     made from
 * @param url the repository that a clone is made from. The URL cannot hold a login.
 * @param ref the branch, tag or commit that a worktree or a clone starts at
 * @param credential the name of the git credential to clone and push with
 * @param setup a shell command that readies the workspace
 * @param submodules a clone also fetches its submodules, and theirs
 * @param lfs a clone also fetches the files that Git LFS holds
 */
public record Workspace(
    Kind kind,
    @Nullable String path,
    @Nullable String url,
    @Nullable String ref,
    @Nullable String credential,
    @Nullable String setup,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean submodules,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean lfs) {
  public static final Workspace SCRATCH = new Workspace(Kind.SCRATCH, null, null, null, null, null);

  /** The kind of workspace. */
  public enum Kind {
    /** An existing directory, which Drover never restores over or deletes. */
    DIRECTORY,
    WORKTREE,
    CLONE,
    SCRATCH
  }

  public Workspace {
    if ((kind == Kind.DIRECTORY || kind == Kind.WORKTREE) != (path != null)) {
      throw new IllegalArgumentException(
          "a directory or a worktree needs a path, and the others take none");
    }
    if ((kind == Kind.CLONE) != (url != null)) {
      throw new IllegalArgumentException("a clone needs a url, and the others take none");
    }
    if (ref != null && kind != Kind.WORKTREE && kind != Kind.CLONE) {
      throw new IllegalArgumentException("only a worktree or a clone takes a ref");
    }
    if (credential != null && kind == Kind.SCRATCH) {
      throw new IllegalArgumentException("scratch has no repository to use a credential on");
    }
    if ((submodules || lfs) && kind != Kind.CLONE) {
      throw new IllegalArgumentException("only a clone fetches submodules or LFS files");
    }
  }

  /** With neither submodules nor LFS files. */
  public Workspace(
      Kind kind,
      @Nullable String path,
      @Nullable String url,
      @Nullable String ref,
      @Nullable String credential,
      @Nullable String setup) {
    this(kind, path, url, ref, credential, setup, false, false);
  }

  public static Workspace directory(String path) {
    return new Workspace(Kind.DIRECTORY, path, null, null, null, null);
  }

  public static Workspace worktree(String repository) {
    return new Workspace(Kind.WORKTREE, repository, null, null, null, null);
  }

  public static Workspace cloneOf(String url) {
    return new Workspace(Kind.CLONE, null, url, null, null, null);
  }

  public Workspace withRef(@Nullable String start) {
    return new Workspace(kind, path, url, start, credential, setup, submodules, lfs);
  }

  public Workspace withCredential(@Nullable String name) {
    return new Workspace(kind, path, url, ref, name, setup, submodules, lfs);
  }

  public Workspace withSetup(@Nullable String command) {
    return new Workspace(kind, path, url, ref, credential, command, submodules, lfs);
  }

  public Workspace withSubmodules(boolean wanted) {
    return new Workspace(kind, path, url, ref, credential, setup, wanted, lfs);
  }

  public Workspace withLfs(boolean wanted) {
    return new Workspace(kind, path, url, ref, credential, setup, submodules, wanted);
  }
}
