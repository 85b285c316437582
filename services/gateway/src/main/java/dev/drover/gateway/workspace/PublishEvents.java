package dev.drover.gateway.workspace;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Request;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes the event of a publish that its worker has not written, and finds it again for a repeat.
 */
public final class PublishEvents {
  private final SessionLog log;
  private final RequestWriter writer;

  public PublishEvents(SessionLog log, RequestWriter writer) {
    this.log = log;
    this.writer = writer;
  }

  /** Present if an earlier request with this key has written its event. */
  public Optional<Future<WorkspacePublished>> firstResult(
      Session session, @Nullable Request request) {
    return writer
        .firstAnswer(session, request)
        .map(seq -> RecordedData.at(log, session.id(), seq, WorkspacePublished.class));
  }

  /**
   * A stopped session's log takes no more events. Its workspace no longer changes either, so there
   * a repeat finds the same commit again.
   */
  public Future<WorkspacePublished> record(
      Session session, WorkspacePublished done, @Nullable Request request) {
    // The key stays unused after a failed push, so that a repeat pushes again.
    Request used = done.pushError() == null ? request : null;
    return session.hasStopped()
        ? Future.succeededFuture(done)
        : writer.append(writer.event(session.id(), done).requestedAs(used)).map(done);
  }
}
