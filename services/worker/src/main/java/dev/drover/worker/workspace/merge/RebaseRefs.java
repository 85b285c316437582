package dev.drover.worker.workspace.merge;

import dev.drover.worker.workspace.diff.CurrentBase;
import java.util.List;

/**
 * All that Drover knows of a rebase is under these refs. So it goes wherever the repository does:
 * into checkpoints, forks and rewinds. A linked worktree shares none of them with the user's.
 */
final class RebaseRefs {
  /** Exists while a rebase has conflicts. See {@link ConflictedRebase}. */
  static final String CONFLICTED = "refs/worktree/drover/rebase";

  /** The files and commits that the last abort took back. */
  static final String KEPT = "refs/worktree/drover/aborted";

  static final List<String> ALL = List.of(CurrentBase.REBASED_ONTO, CONFLICTED, KEPT);

  private RebaseRefs() {}
}
