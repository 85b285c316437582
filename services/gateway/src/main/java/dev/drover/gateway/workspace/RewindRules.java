package dev.drover.gateway.workspace;

import dev.drover.gateway.api.Problem;
import dev.drover.model.DroverException;
import dev.drover.model.api.NewRewind;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;

/** Which sessions can be rewound, and when. Pure. */
final class RewindRules {
  private RewindRules() {}

  static void checkForm(NewRewind asked) {
    if (asked.undo() == (asked.turn() != null)) {
      throw Problem.invalid("Give either the 'turn' to go back to, or 'undo'.");
    }
    if (asked.number() != null && !asked.undo()) {
      throw Problem.invalid("'number' names the rewind to undo, so it needs 'undo'.");
    }
  }

  static void checkState(Session session) {
    if (session.phase() != Session.Phase.OPEN && session.phase() != Session.Phase.PARKED) {
      throw ErrorCode.SESSION_STOPPED.exception(
          "The session has been stopped. Fork it at the turn that you want.");
    }
    if (!session.settings().turns()) {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "Agent '%s' is a line agent, which has no turns to go back to."
              .formatted(session.settings().agent()));
    }
    if (session.settings().task() != null) {
      throw ErrorCode.CONFLICT.exception(
          "A task's result stands, so a task cannot be rewound. Fork it at the turn that you want.");
    }
    if (session.turn() != null) {
      throw ErrorCode.CONFLICT.exception(
          "A turn is running. Wait for its end or interrupt it, and then rewind.");
    }
    if (!session.canRewind()) {
      throw ErrorCode.CONFLICT.exception(
          "A prompt waits for its turn. Let it run or cancel it, and then rewind.");
    }
  }

  static void checkScope(Session session, RewindScope what) {
    Workspace workspace = session.settings().workspace();
    if (what.hasFiles() && workspace.kind() == Workspace.Kind.DIRECTORY) {
      throw ErrorCode.CONFLICT.exception(
          "The session works in your own directory, which Drover never overwrites. Rewind only the conversation, with 'what' (--what) set to conversation. To get that turn's files, fork the session there, which makes a worktree.");
    }
  }

  static DroverException overtaken() {
    return ErrorCode.CONFLICT.exception(
        "The session was used during the rewind, so nothing was rewound. Try again.");
  }
}
