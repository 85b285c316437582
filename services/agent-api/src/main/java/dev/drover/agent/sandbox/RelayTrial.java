package dev.drover.agent.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.process.Launch;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Proves on a real process that a sandbox has no network but the way to a socket of ours. */
final class RelayTrial {
  private static final Path NAMESPACE = Path.of("/proc/self/ns/net");

  /** Linux's table of routes has a heading, and no line for loopback. */
  private static final String SCRIPT =
      """
      if [ "$(readlink /proc/self/ns/net)" = "$1" ] || [ "$(grep -c . /proc/net/route)" -gt 1 ]; then
        echo 'the sandbox has a network besides the proxy' >&2; exit 1
      fi
      exec "$2" -u "TCP4:${HTTP_PROXY#http://}" STDOUT""";

  private RelayTrial() {}

  /**
   * Blocks.
   *
   * @param socat as it is run inside
   * @param advice what to do if the trial fails
   * @throws DroverException if it fails
   */
  static void run(
      Tools tools, BiFunction<Launch, Enclosure, Launch> confine, String socat, String advice) {
    String word = Ids.random();
    Path directory = Path.of("/tmp", "drover-trial-" + Ids.random());
    Path socket = directory.resolve("proxy.sock");
    Path bundle = directory.resolve(ProxyRoute.PEM_FILE);
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Files.createDirectory(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Files.createFile(bundle);
      server.bind(UnixDomainSocketAddress.of(socket));
      Daemons.named("drover-relay-trial").newThread(() -> answer(server, word)).start();

      String namespace =
          Files.isSymbolicLink(NAMESPACE) ? Files.readSymbolicLink(NAMESPACE).toString() : "none";
      Launch launch = tools.launch(List.of("sh", "-c", SCRIPT, "sh", namespace, socat));
      ProxyRoute route = new ProxyRoute(socket, directory, List.of(), false);
      Tools.Result result =
          tools.run(confine.apply(launch, new Enclosure(List.of(), List.of(), List.of(), route)));
      if (!result.output().equals(word)) {
        throw failure(result.complaint(), advice);
      }
    } catch (IOException e) {
      throw failure(e.toString(), "The worker must be able to make a socket in /tmp.");
    } finally {
      Stream.of(socket, bundle, directory).forEach(path -> path.toFile().delete());
    }
  }

  private static void answer(ServerSocketChannel server, String word) {
    try (SocketChannel client = server.accept()) {
      client.write(UTF_8.encode(word));
    } catch (IOException closed) {
      // The trial then lacks its word, and says what the process said.
    }
  }

  private static DroverException failure(String cause, String advice) {
    return ErrorCode.SANDBOX_UNAVAILABLE.exception(
        "sandbox.egress cannot be enforced here (%s). %s".formatted(cause, advice));
  }
}
