package dev.drover.launcher.forward;

import dev.drover.client.SessionChannel;
import dev.drover.model.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Joins one local socket to one connection in the session. */
final class ForwardedConnection {
  private static final int LINGER_SECONDS = 5;

  private ForwardedConnection() {}

  /**
   * Blocks until the server has finished. The caller closes both ends.
   *
   * @throws IOException if the local client has gone
   */
  static void carry(Socket local, SessionChannel remote) throws IOException {
    local.setTcpNoDelay(true);
    InputStream input = local.getInputStream();
    CompletableFuture<Void> sent =
        CompletableFuture.runAsync(
            () -> send(input, remote),
            task -> Daemons.named("drover-forward-in").newThread(task).start());
    remote.transferTo(local.getOutputStream(), OutputStream.nullOutputStream());
    local.setSoLinger(false, 0);
    local.shutdownOutput();
    // Closing a socket that has unread input resets it, and the client could lose the answer.
    sent.completeOnTimeout(null, LINGER_SECONDS, TimeUnit.SECONDS).join();
  }

  private static void send(InputStream input, SessionChannel remote) {
    try {
      remote.transferFrom(new SignInCookieMask(input));
      input.transferTo(OutputStream.nullOutputStream());
    } catch (IOException gone) {
      remote.close();
    }
  }
}
