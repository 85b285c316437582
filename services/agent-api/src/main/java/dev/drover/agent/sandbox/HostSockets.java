package dev.drover.agent.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Stream;

/**
 * Covers the host's Unix sockets. A network namespace does not part a process from a socket that it
 * can see, even read-only, and the server behind one may resolve names or connect on its behalf.
 */
final class HostSockets {
  private static final Path TABLE = Path.of("/proc/net/unix");
  private static final int PATH_COLUMN = 7;

  /** Where resolvers listen. They are covered whole, as a restart makes a new socket. */
  private static final List<String> RESOLVERS =
      List.of(
          "/run/avahi-daemon",
          "/run/dbus",
          "/run/nscd",
          "/run/systemd/resolve",
          "/var/lib/sss/pipes",
          "/var/run/nscd");

  private HostSockets() {}

  /** A path that was named to be shown stays so. */
  static void hideIn(View view) {
    Stream.concat(RESOLVERS.stream().map(Path::of), bound())
        .flatMap(path -> Route.of(path).stream())
        .filter(route -> view.isVisible(route.real()))
        .forEach(view::hide);
  }

  private static Stream<Path> bound() {
    if (!Files.exists(TABLE)) {
      return Stream.empty();
    }
    try {
      return new String(Files.readAllBytes(TABLE), UTF_8)
          .lines()
          .map(line -> line.split(" +", PATH_COLUMN + 1))
          .filter(columns -> columns.length > PATH_COLUMN && columns[PATH_COLUMN].startsWith("/"))
          .map(columns -> columns[PATH_COLUMN])
          .distinct()
          .flatMap(HostSockets::ifStillThere);
    } catch (IOException e) {
      throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
          "The host's sockets cannot be hidden, as %s cannot be read (%s).".formatted(TABLE, e));
    }
  }

  private static Stream<Path> ifStillThere(String name) {
    try {
      Path path = Path.of(name);
      return Files.readAttributes(path, BasicFileAttributes.class).isOther()
          ? Stream.of(path)
          : Stream.empty();
    } catch (IOException | InvalidPathException gone) {
      return Stream.empty();
    }
  }
}
