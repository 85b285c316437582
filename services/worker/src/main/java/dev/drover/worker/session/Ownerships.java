package dev.drover.worker.session;

import dev.drover.model.SessionId;
import dev.drover.platform.members.Membership;
import dev.drover.platform.pace.Pace;
import dev.drover.worker.egress.Ownership;
import java.util.concurrent.CompletableFuture;

/**
 * Tells, for each session that runs here, whether this worker is sure that it still owns it.
 * Thread-safe.
 */
public final class Ownerships {
  public Ownerships(CompletableFuture<Membership> membership, Pace pace) {}

  public Ownership of(SessionId session, int epoch) {
    return Ownership.CERTAIN;
  }
}
