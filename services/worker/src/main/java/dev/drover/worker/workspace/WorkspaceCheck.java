package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.workspace.clone.CloneCache;
import dev.drover.worker.workspace.clone.ClonedRepository;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteRefs;
import dev.drover.worker.workspace.git.Remotes;
import dev.drover.worker.workspace.worktree.UserRepository;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a workspace that is yet to be made: for what is plainly wrong with it, and for the
 * commit at which it would start. Every method blocks.
 */
final class WorkspaceCheck {
  /** A commit's id or the start of one, also as the end of what {@code git describe} prints. */
  private static final Pattern COMMIT = Pattern.compile("(.*-g)?\\p{XDigit}{4,64}");

  /** The host is there and in trouble, which says nothing of the URL. */
  private static final Pattern PASSING = Pattern.compile("returned error: (429|5\\d\\d)");

  private final AllowedDirectories roots;
  private final Remotes remotes;
  private final CommandRunner commands;

  WorkspaceCheck(AllowedDirectories roots, Remotes remotes, CommandRunner commands) {
    this.roots = roots;
    this.remotes = remotes;
    this.commands = commands;
  }

  /**
   * Throws what making the workspace would fail with. It writes nothing, and passes whatever only a
   * whole clone could tell.
   */
  void check(Workspace workspace) {
    switch (workspace.kind()) {
      case DIRECTORY -> roots.resolve(requireNonNull(workspace.path()));
      case WORKTREE -> startOfWorktree(workspace);
      case CLONE -> checkClone(requireNonNull(workspace.url()), workspace.ref());
      case SCRATCH -> {}
    }
  }

  String startOfWorktree(Workspace workspace) {
    String path = requireNonNull(workspace.path());
    Path common = UserRepository.open(path, roots, commands).common;
    return new UserRepository(offline(roots.resolve(path)), common, false)
        .commitOf(requireNonNullElse(workspace.ref(), "HEAD"));
  }

  /**
   * The remote's list of refs gives the commit of a branch. Any other ref is read in a clone, which
   * is made in {@code temporary} and fills the cache.
   */
  @Nullable String startOfClone(Workspace workspace, CloneCache cache, Path temporary) {
    Remote remote = remotes.reach(Git.in(temporary, commands), requireNonNull(workspace.url()));
    String ref = workspace.ref();
    try {
      RemoteRefs refs = remote.explaining(remote::refs);
      return ref == null || ref.equals("HEAD")
          ? refs.head()
          : refs.branchNamed(ref)
              .map(refs.branches()::get)
              .orElseGet(
                  () ->
                      ClonedRepository.make(remote, temporary.resolve(".git"), cache, commands)
                          .commitOf(ref));
    } catch (DroverException e) {
      throw isPassing(e) ? ErrorCode.OVERLOADED.exception(String.valueOf(e.getMessage()), e) : e;
    }
  }

  private void checkClone(String url, @Nullable String ref) {
    Remote remote = remotes.reach(Git.in(Path.of("/"), commands), url);
    RemoteRefs refs;
    try {
      refs = remote.explaining(remote::refs);
    } catch (DroverException e) {
      if (isPassing(e)) {
        return;
      }
      throw e;
    }
    if (ref != null && !mayHave(remote, refs, ref)) {
      throw ErrorCode.REF_NOT_FOUND.exception(
          "The repository at %s has no branch, tag or commit '%s'. Push it, or give another ref."
              .formatted(url, ref));
    }
  }

  private static boolean isPassing(DroverException failure) {
    return PASSING.matcher(String.valueOf(failure.getMessage())).find();
  }

  /** Of a revision such as {@code origin/main~2}, only the name is looked for. */
  private boolean mayHave(Remote remote, RemoteRefs refs, String ref) {
    String name = ref.replaceFirst("([~^]|@\\{|^@$).*", "");
    String branch = name.replaceFirst("^(((refs/)?remotes/)?origin(/|$)|(refs/)?heads/)", "");
    if (branch.isEmpty()
        || branch.equals("HEAD")
        || refs.branches().containsKey(branch)
        || refs.branches().containsKey(name)
        || refs.tags().containsKey(name.replaceFirst("^(refs/)?tags/", ""))
        || refs.tags().containsKey(name)) {
      return true;
    }
    return COMMIT.matcher(name).matches()
        && (!Remote.isLocal(remote.address())
            || offline(Path.of(remote.address())).commitOf(name).isPresent());
  }

  /** An agent may have written this repository's settings, which a partial clone's fetch runs. */
  private Git offline(Path directory) {
    return Git.in(directory, commands).with("GIT_ALLOW_PROTOCOL", "none");
  }
}
