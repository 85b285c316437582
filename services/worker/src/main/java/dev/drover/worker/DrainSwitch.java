package dev.drover.worker;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Membership;
import dev.drover.worker.session.HostedSessions;

/**
 * Whether the worker takes sessions. Only a drain that was asked for can be undone. Thread-safe.
 */
final class DrainSwitch {
  private final Membership self;
  private final HostedSessions sessions;
  private boolean shuttingDown;

  DrainSwitch(Membership self, HostedSessions sessions) {
    this.self = self;
    this.sessions = sessions;
  }

  synchronized void drain() {
    self.announceLeaving();
    sessions.drain();
  }

  /** Takes no more sessions, for good. */
  synchronized void shutDown() {
    shuttingDown = true;
    self.announceLeaving();
  }

  synchronized WorkerRequest.Reply undrain(String request) {
    if (shuttingDown) {
      return WorkerRequest.Reply.failed(
          request,
          ErrorCode.CONFLICT.exception(
              "Worker %s is shutting down, so its drain cannot be undone. Start it again once it has exited."
                  .formatted(self.self().id())));
    }
    sessions.undrain();
    self.announceStaying();
    return WorkerRequest.Reply.of(request, true);
  }
}
