package dev.drover.gateway.workspace;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.model.api.Rebase;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** Decides from a request and a session's state whether a rebase may go ahead. */
final class RebaseRules {
  private RebaseRules() {}

  static void check(Rebase asked) {
    Fields.checkRef("onto", asked.onto());
    if (asked.abort() && (asked.onto() != null || asked.resolve())) {
      throw Problem.invalid("'abort' gives a rebase up, so it takes neither 'onto' nor 'resolve'.");
    }
  }

  static void checkMayBegin(Session session, Rebase asked) {
    Workspace.Kind kind = session.settings().workspace().kind();
    if (kind == Workspace.Kind.DIRECTORY) {
      throw ErrorCode.CONFLICT.exception(
          "The session works in your own directory, whose history Drover does not rewrite. Run git rebase there, or use a worktree or a clone.");
    }
    if (kind == Workspace.Kind.SCRATCH) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "A scratch workspace began from no repository, so it has no base to be rebased onto.");
    }
    if (session.hasBegunToStop()) {
      throw ErrorCode.SESSION_STOPPED.exception(
          "The session has stopped, so its work is final. Fork it, and rebase the fork.");
    }
    if (session.turn() != null) {
      throw ErrorCode.CONFLICT.exception(
          "A turn is running, so nothing was changed. Wait for its end, or interrupt it.");
    }
    if (!session.settings().turns() && session.lease() != null) {
      throw ErrorCode.CONFLICT.exception(
          "A line agent is running in the workspace, so nothing was changed. Park the session first.");
    }
    if (!session.settings().turns() && asked.resolve()) {
      throw Problem.invalid("A line agent takes no instructions, so leave 'resolve' out.");
    }
  }

  static void checkNoRewindRuns(Session session, Instant now) {
    if (session.isRewindingAt(now)) {
      throw ErrorCode.CONFLICT.exception(
          "The session is being rewound, so nothing was changed. Try again within a minute.");
    }
  }

  /** Only the worker that rebases holds a turn back until that is done. */
  static void checkNoTurnMissedIt(Session before, Session after) {
    if (!Objects.equals(before.lastWorker(), after.lastWorker())) {
      throw ErrorCode.CONFLICT.exception(
          "The session moved to another worker during the rebase, and may have gone on without it. Ask again when its turn has ended.");
    }
  }

  static List<Member> ableWorkers(List<Member> workers) {
    List<Member> able = workers.stream().filter(worker -> worker.knows(Format.REBASE_1)).toList();
    if (able.isEmpty() && !workers.isEmpty()) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "Worker %s runs an earlier release, which cannot rebase. Upgrade it."
              .formatted(workers.get(0).id()));
    }
    return able;
  }
}
