package dev.drover.gateway.workspace;

import dev.drover.model.api.PullOptions;
import dev.drover.model.api.SessionWork;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.diff.ObjectIds;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import java.util.List;

/** What a request to pull needs, of itself, of its session and of the worker. Pure. */
final class PullRules {
  private static final String UNFINISHED = "A turn is running, so the files may be unfinished.";

  private PullRules() {}

  static WorkerRequest.Pull questionFor(Session session, PullOptions asked) {
    if (asked.have().size() > PullOptions.MAX_HAVE
        || !asked.have().stream().allMatch(ObjectIds::isFull)) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "'have' takes at most %d full ids of commits, in lower case."
              .formatted(PullOptions.MAX_HAVE));
    }
    return new WorkerRequest.Pull(
        Workspaces.siteOf(session), asked.have(), asked.conversation() ? memoryOf(session) : null);
  }

  static List<Member> ableWorkers(List<Member> workers) {
    List<Member> able = workers.stream().filter(worker -> worker.knows(Format.PULL_1)).toList();
    if (able.isEmpty() && !workers.isEmpty()) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "Worker %s runs an earlier release, which cannot hand out a session's work. Upgrade it."
              .formatted(workers.get(0).id()));
    }
    return able;
  }

  /**
   * Adds what only the session's state tells.
   *
   * @param fromCheckpoint the session's own worker is gone
   */
  static SessionWork explained(SessionWork work, Session session, boolean fromCheckpoint) {
    if (fromCheckpoint && session.continuity().unsaved()) {
      return work.noting(
          "The session's worker is gone. These are the files of its last checkpoint, without the work since.");
    }
    return session.turn() == null ? work : work.noting(UNFINISHED);
  }

  private static WorkerRequest.Pull.Memory memoryOf(Session session) {
    if (session.turn() != null) {
      throw ErrorCode.CONFLICT.exception(
          "A turn is running, so the conversation is not whole. Wait for it or interrupt it, or pull only the files.");
    }
    if (session.conversation() == null) {
      throw ErrorCode.CONFLICT.exception(
          "The agent '%s' has no conversation of its own in this session. Pull only the files."
              .formatted(session.workingAgent()));
    }
    return new WorkerRequest.Pull.Memory(session.workingAgent(), session.conversation());
  }
}
