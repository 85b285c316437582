package dev.drover.gateway.workspace;

import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;

/** Decides from a session's state whether origin's branches may be merged into its workspace. */
final class MergeRules {
  private MergeRules() {}

  static void checkMayBegin(Session session) {
    if (session.settings().workspace().kind() == Workspace.Kind.DIRECTORY) {
      throw ErrorCode.CONFLICT.exception(
          "The session works in your own directory, and Drover merges nothing into that. Pull the branch yourself, or use a worktree or a clone.");
    }
    if (session.hasStopped()) {
      throw ErrorCode.SESSION_STOPPED.exception(
          "The session has stopped, so nothing can be merged into its workspace.");
    }
    if (session.turn() != null) {
      throw ErrorCode.INTERRUPTED.exception(
          "A turn is running, so nothing was merged. Ask again when it has ended.");
    }
  }

  /**
   * A worker holds its own turns back during a merge. A session that was placed meanwhile may have
   * gone to another worker, and have begun a turn on the files as they were.
   */
  static void checkNoTurnMissedIt(Session before, Session after) {
    if (after.epoch() != before.epoch()) {
      throw ErrorCode.INTERRUPTED.exception(
          "A turn began during the merge, and may not have it. Ask again when the turn has ended.");
    }
  }
}
