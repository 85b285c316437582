package dev.drover.worker.workspace;

import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.merge.NewBase;
import dev.drover.worker.workspace.publish.OriginBranches;
import dev.drover.worker.workspace.worktree.WorktreeUpkeep;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a rebase names, and gives the workspace that commit. */
final class NewBases {
  private final PreparedCopy workspace;
  private final OriginBranches origin;
  private final WorktreeUpkeep worktree;

  NewBases(PreparedCopy workspace, OriginBranches origin, AllowedDirectories roots) {
    this.workspace = workspace;
    this.origin = origin;
    this.worktree = new WorktreeUpkeep(workspace.copy(), workspace.commands(), roots);
  }

  /** With no name, the session's target. */
  NewBase find(@Nullable String asked) {
    String name = asked == null ? target() : asked;
    if (workspace.git().ask("check-ref-format", "refs/heads/" + name).isEmpty()
        || name.equals("HEAD")) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "'%s' is no name of a branch or a tag, and no commit's id.".formatted(name));
    }
    boolean isClone = workspace.metadata().workspace().kind() == Workspace.Kind.CLONE;
    return (isClone ? atOrigin(name) : inUsersRepository(name))
        .orElseThrow(
            () ->
                ErrorCode.REF_NOT_FOUND.exception(
                    "%s has no %s '%s', so nothing was rebased. Name another base with 'onto' (--onto)."
                        .formatted(
                            isClone
                                ? "Origin"
                                : "The repository at " + workspace.metadata().workspace().path(),
                            asked == null ? "branch" : "branch, tag or commit",
                            name)));
  }

  private String target() {
    return Optional.ofNullable(workspace.metadata().origin())
        .map(Base::target)
        .orElseThrow(
            () ->
                ErrorCode.CONFLICT.exception(
                    "The session began on no branch. Name its new base with 'onto' (--onto)."));
  }

  private Optional<NewBase> atOrigin(String name) {
    String branch = name.replaceFirst("^origin/", "");
    return origin
        .fetch(branch)
        .map(tip -> new NewBase("origin/" + branch, tip, OriginBranches.trackingRefOf(branch)))
        .or(
            () ->
                origin
                    .fetchTag(name)
                    .or(() -> commitAtOrigin(name))
                    .map(commit -> new NewBase(name, commit, null)));
  }

  /** Not every server gives out a commit by its id, so it is looked for on the target. */
  private Optional<String> commitAtOrigin(String id) {
    if (!isId(id)) {
      return Optional.empty();
    }
    Git git = workspace.git();
    return git.commitOf(id).or(() -> origin.fetch(target()).flatMap(tip -> git.commitOf(id)));
  }

  /** Nothing else of the user's, such as their stash, can be named. */
  private Optional<NewBase> inUsersRepository(String name) {
    Stream<String> refs =
        Stream.of("refs/heads/", "refs/remotes/", "refs/tags/", "refs/remotes/origin/")
            .map(kind -> kind + name);
    return worktree
        .bringFirst(
            workspace.metadata(),
            Stream.concat(refs, Stream.of(name).filter(NewBases::isId)).toList())
        .map(commit -> new NewBase(name, commit, null));
  }

  private static boolean isId(String name) {
    return name.matches("\\p{XDigit}{7,64}");
  }
}
