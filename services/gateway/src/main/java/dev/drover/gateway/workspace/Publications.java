package dev.drover.gateway.workspace;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.control.Scheduler;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commits a session's work to a branch, and records that in the session's log. */
public final class Publications {
  private final SessionLog log;
  private final PublishEvents events;
  private final Workspaces workspaces;

  public Publications(SessionLog log, RequestWriter writer, Workspaces workspaces) {
    this.log = log;
    this.events = new PublishEvents(log, writer);
    this.workspaces = workspaces;
  }

  /** A repeat of the request gets the first one's result. */
  public Future<WorkspacePublished> publish(SessionId id, Publication asked, Call call) {
    Fields.checkRef("branch", asked.branch());
    Fields.checkArgument("message", asked.message());
    Request request = call.request("publish", asked);
    return workspaces
        .latest(id)
        .compose(
            session ->
                events
                    .firstResult(session, request)
                    .orElseGet(() -> commit(session, asked, request, call)));
  }

  /** A worker of an earlier release would ignore {@code replace}, and merge instead. */
  static List<Member> ableWorkers(Publication asked, List<Member> workers) {
    List<Member> able =
        workers.stream()
            .filter(worker -> !asked.replace() || worker.knows(Format.PUBLISH_2))
            .toList();
    if (able.isEmpty() && !workers.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "Worker %s runs an earlier release, which cannot replace a branch. Upgrade it, or choose another branch."
              .formatted(workers.get(0).id()));
    }
    return able;
  }

  /**
   * A credential may have been stored since the session was placed, and any worker may be asked to
   * restore it.
   */
  static List<Member> ableToSignIn(Scheduler.Needs needs, List<Member> workers) {
    List<Member> able =
        workers.stream()
            .filter(needs::canSignInOn)
            .filter(worker -> worker.takesPersonalCredentials() || !needs.personalGit())
            .toList();
    if (!able.isEmpty() || workers.isEmpty()) {
      return able;
    }
    Member first = workers.get(0);
    throw needs.canSignInOn(first)
        ? ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
            "Worker %s has no sandbox, so it may not push with a personal git credential. Ask an admin to set its sandbox.kind, or remove the credential."
                .formatted(first.id()))
        : ErrorCode.UPGRADE_REQUIRED.exception(
            "Worker %s runs an earlier release, which would not push with the session's own git credential. Upgrade it."
                .formatted(first.id()));
  }

  private Future<WorkspacePublished> commit(
      Session session, Publication asked, @Nullable Request request, Call call) {
    return workspaces
        .publish(session, asked, request, call.requester())
        .compose(
            done ->
                done.by() != null
                    ? log.catchUp().otherwiseEmpty().map(done)
                    : events.record(session, done.madeBy(call.user()), request))
        .map(
            done -> {
              Failure failed = done.pushError();
              if (failed != null) {
                throw new DroverException(failed.code(), failed.message());
              }
              return done;
            });
  }
}
