package dev.drover.gateway.workspace;

import dev.drover.gateway.api.Status;
import dev.drover.gateway.control.LongRequests;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.SessionId;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import io.vertx.core.Future;
import java.util.List;

/** Lists and cancels the requests that workers are running for a session, whoever made them. */
public final class RequestControls {
  private final SessionLookup sessions;
  private final FleetDirectory directory;
  private final WorkerMessenger messenger;
  private final LongRequests requests;

  public RequestControls(
      SessionLookup sessions,
      FleetDirectory directory,
      WorkerMessenger messenger,
      LongRequests requests) {
    this.sessions = sessions;
    this.directory = directory;
    this.messenger = messenger;
    this.requests = requests;
  }

  Future<List<RunningRequest>> list(SessionId id) {
    return sessions.get(id).map(session -> requests.runningIn(id));
  }

  /** The request's own caller hears how it ended. */
  Future<Status> cancel(SessionId id, String request) {
    return list(id)
        .map(
            running -> {
              RunningRequest found =
                  running.stream()
                      .filter(each -> each.id().equals(request))
                      .findFirst()
                      .orElseThrow(
                          () ->
                              ErrorCode.REQUEST_NOT_FOUND.exception(
                                  "No such request is running for this session. It may have just ended."));
              Member worker = directory.worker(found.worker());
              if (!worker.knows(Format.REQUESTS_2)) {
                throw ErrorCode.CONFLICT.exception(
                    "Worker %s runs an earlier release, which cannot cancel a request. Wait for it to end."
                        .formatted(worker.id()));
              }
              messenger.tell(worker.incarnation(), new WorkerRequest.Cancel(request));
              return new Status("cancelling");
            });
  }
}
