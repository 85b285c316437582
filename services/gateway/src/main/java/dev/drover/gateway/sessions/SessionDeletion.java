package dev.drover.gateway.sessions;

import dev.drover.gateway.api.Status;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Waiter;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stops and erases sessions. */
public final class SessionDeletion {
  private static final Duration STOPPING = Duration.ofSeconds(15);

  private final SessionLog log;
  private final SessionLookup sessions;
  private final SessionCommands commands;
  private final RequestWriter writer;
  private final Waiter waiter;
  private final Function<Session, Future<?>> keepResult;
  private final Function<SessionId, Future<?>> eraseFiles;

  /**
   * @param keepResult stores what a batch needs of a session that has stopped
   * @param eraseFiles removes what the workers and the blob store hold of a session
   */
  public SessionDeletion(
      SessionLog log,
      SessionLookup sessions,
      SessionCommands commands,
      RequestWriter writer,
      Waiter waiter,
      Function<Session, Future<?>> keepResult,
      Function<SessionId, Future<?>> eraseFiles) {
    this.log = log;
    this.sessions = sessions;
    this.commands = commands;
    this.writer = writer;
    this.waiter = waiter;
    this.keepResult = keepResult;
    this.eraseFiles = eraseFiles;
  }

  /**
   * Requests that overlap all succeed. What a crash leaves of the session's files is erased by the
   * next round of retention.
   */
  public Future<Status> delete(SessionId id, String reason, String by) {
    return sessions
        .get(id)
        .compose(session -> stopUnlessDeleted(session, by))
        .compose(requested -> waiter.until(() -> !log.active().containsKey(id), STOPPING))
        .compose(waited -> log.find(id))
        .compose(found -> keepResultOf(found.orElse(null)))
        .compose(kept -> writer.append(writer.event(id, new SessionDeleted(reason, by))))
        .compose(
            outcome -> {
              Session after = outcome.session();
              if (after != null && after.phase() != Session.Phase.DELETED) {
                throw stillStopping();
              }
              return eraseFiles.apply(id).otherwiseEmpty().map(new Status("deleted"));
            });
  }

  private Future<Long> stopUnlessDeleted(Session session, String by) {
    return commands
        .stop(session, null, by, null)
        .recover(
            failure ->
                ErrorCode.SESSION_NOT_FOUND.matches(failure)
                    ? Future.succeededFuture()
                    : Future.failedFuture(failure));
  }

  /** A batch's task that stopped only after this look would be deleted with its result. */
  private Future<?> keepResultOf(@Nullable Session session) {
    if (session == null
        || session.settings().batch() == null
        || session.phase() == Session.Phase.DELETED) {
      return Future.succeededFuture();
    }
    return session.hasStopped() ? keepResult.apply(session) : Future.failedFuture(stillStopping());
  }

  private static DroverException stillStopping() {
    return ErrorCode.CONFLICT.exception("The session is still stopping. Repeat the request.");
  }
}
