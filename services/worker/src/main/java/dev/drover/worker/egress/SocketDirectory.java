package dev.drover.worker.egress;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where one session's Unix sockets are. They lie in the worker's directory, which no sandbox shows.
 * The path of a socket may have only about 100 bytes, so they are named through a short link.
 */
record SocketDirectory(Path directory) {
  private static final Path LINKS = Path.of("/tmp");

  static SocketDirectory newIn(Path parent) {
    return new SocketDirectory(parent.resolve("drover-" + Ids.random()));
  }

  /** Blocks. */
  void create() {
    try {
      Files.createSymbolicLink(link(), Disk.privateDirectory(directory).toAbsolutePath());
    } catch (IOException e) {
      throw Disk.failure("create", link(), e);
    }
  }

  /** The socket that the sandbox is given. */
  Path entrance() {
    return directory.resolve("proxy.sock");
  }

  SocketAddress entranceAddress() {
    return SocketAddress.domainSocketAddress(link().resolve(entrance().getFileName()).toString());
  }

  SocketAddress newAddress() {
    return SocketAddress.domainSocketAddress(link().resolve(Ids.random()).toString());
  }

  /** Blocks. */
  void delete() {
    Disk.delete(link());
    Disk.delete(directory);
  }

  private Path link() {
    return LINKS.resolve(directory.getFileName());
  }
}
