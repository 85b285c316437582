package dev.drover.worker.workspace.publish;

import static java.util.Objects.requireNonNull;

import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.Git;
import java.util.stream.Stream;

/**
 * The repository that a session's published branches belong in. A worktree's is the user's, even if
 * the workspace has one of its own.
 *
 * @param isSeparate it shares no objects with the workspace
 */
record BranchHome(Git git, boolean isSeparate) {
  static BranchHome of(Git workspace, LocalCopy.Metadata metadata, AllowedDirectories roots) {
    if (metadata.workspace().kind() != Workspace.Kind.WORKTREE) {
      return new BranchHome(workspace, false);
    }
    Git user = workspace.unconfinedAt(roots.resolve(requireNonNull(metadata.workspace().path())));
    return user.commonDirectory().equals(workspace.commonDirectory())
        ? new BranchHome(workspace, false)
        : new BranchHome(user, true);
  }

  /** A worktree that is gone does not count, nor does this session's own on an earlier worker. */
  boolean isCheckedOutByOthers(String ref, SessionId session) {
    return Stream.of(git.run("worktree", "list", "--porcelain").split("\n\n", -1))
        .map(listed -> listed.lines().toList())
        .anyMatch(
            lines ->
                lines.contains("branch " + ref)
                    && lines.stream().noneMatch(line -> line.startsWith("prunable"))
                    && !lines.get(0).endsWith("/" + session + "/work"));
  }
}
