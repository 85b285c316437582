package dev.drover.load.peers;

import dev.drover.load.rig.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Optional;

/** Waits for a peer that does not say when it listens. */
final class Ports {
  private Ports() {}

  static void await(int port, Program server) {
    server.await(
        "listen",
        () -> {
          try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return Optional.of(probe.getPort());
          } catch (IOException notYet) {
            return Optional.empty();
          }
        });
  }
}
