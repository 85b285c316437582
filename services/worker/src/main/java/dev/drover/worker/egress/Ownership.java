package dev.drover.worker.egress;

import java.util.concurrent.CompletableFuture;

/**
 * Whether this worker still owns a session. The proxy passes no byte while it cannot tell.
 * Thread-safe.
 */
public interface Ownership {
  /** For work that no other worker can take over, such as a probe. */
  Ownership CERTAIN =
      new Ownership() {
        @Override
        public boolean isSure() {
          return true;
        }

        @Override
        public CompletableFuture<Void> whenSure() {
          return CompletableFuture.completedFuture(null);
        }
      };

  /** Asked on an event loop for each piece of a stream, so it is quick and takes no lock. */
  boolean isSure();

  /** Never completes if the session is lost. A caller that stops waiting cancels the future. */
  CompletableFuture<Void> whenSure();
}
