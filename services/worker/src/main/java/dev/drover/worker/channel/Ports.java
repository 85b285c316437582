package dev.drover.worker.channel;

import java.util.concurrent.CompletableFuture;

/** Reaches the servers in sessions' sandboxes. Thread-safe. */
public interface Ports {
  /** One port of one session, for as long as a person holds it open. Its methods do not block. */
  interface Port {
    /** Fails with a {@link DroverException} if nothing listens. */
    CompletableFuture<Endpoint> connect(Endpoint.Output output);

    /** Called once its connections have been closed. */
    void close();
  }

  /**
   * Blocks. Nothing need listen yet.
   *
   * @param admin only an admin may reach a session that shares the worker's network
   * @throws DroverException if the port may not be opened
   */
  Port open(Site site, int port, boolean admin);
}
