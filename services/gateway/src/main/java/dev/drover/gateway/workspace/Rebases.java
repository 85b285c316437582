package dev.drover.gateway.workspace;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.Rebase;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.event.Payload.WorkspaceRebased;
import dev.drover.model.event.Request;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Has a worker put a session's work onto its moved base, and hands conflicts to the agent. */
public final class Rebases {
  private final SessionLog log;
  private final RequestWriter writer;
  private final Workspaces workspaces;
  private final SessionCommands commands;
  private final InstantSource clock;

  public Rebases(
      SessionLog log,
      RequestWriter writer,
      Workspaces workspaces,
      SessionCommands commands,
      InstantSource clock) {
    this.clock = clock;
    this.log = log;
    this.writer = writer;
    this.workspaces = workspaces;
    this.commands = commands;
  }

  /** A repeat of a request that has changed the workspace gets the first one's result. */
  Future<RebaseResult> rebase(SessionId id, Rebase asked, Call call) {
    RebaseRules.check(asked);
    Request request = call.request("rebase", asked);
    return workspaces
        .latest(id)
        .compose(
            session ->
                writer.once(
                    session,
                    request,
                    seq -> recordedAt(id, seq),
                    () -> make(session, asked, request, call)))
        .compose(
            result ->
                asked.resolve() && !result.conflicts().isEmpty()
                    ? handOver(id, result, call)
                    : Future.succeededFuture(result));
  }

  private Future<RebaseResult> make(
      Session session, Rebase asked, @Nullable Request request, Call call) {
    RebaseRules.checkMayBegin(session, asked);
    RebaseRules.checkNoRewindRuns(session, clock.instant());
    return workspaces
        .rebase(session, asked, request, call.requester())
        .compose(
            result ->
                workspaces
                    .latest(session.id())
                    .map(
                        after -> {
                          RebaseRules.checkNoTurnMissedIt(session, after);
                          return result;
                        }));
  }

  /** The request's own key marks the rebase's event, so the prompt has one that is derived. */
  private Future<RebaseResult> handOver(SessionId id, RebaseResult result, Call call) {
    Call forPrompt =
        new Call(
            call.caller(), "resolve/" + call.derivedId(), call.traceparent(), call.abandoned());
    return commands
        .prompt(id, NewPrompt.of(ConflictPrompt.of(result)), forPrompt)
        .map(receipt -> result.handedOverIn(receipt.id()))
        .recover(failure -> Future.failedFuture(halfSuccess(result, failure)));
  }

  private static Throwable halfSuccess(RebaseResult result, Throwable failure) {
    return failure instanceof DroverException refusal
        ? new DroverException(
            refusal.code(),
            "The rebase onto %s has conflicts, but the agent was not asked to resolve them. %s"
                .formatted(result.onto(), refusal.getMessage()),
            refusal)
        : failure;
  }

  private Future<RebaseResult> recordedAt(SessionId id, long seq) {
    return RecordedData.at(log, id, seq, WorkspaceRebased.class)
        .map(
            done ->
                new RebaseResult(
                    done.onto(), done.base(), done.conflicts(), true, done.kept(), null));
  }
}
