package dev.drover.agent.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Daemons;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** Stands in for a proxy: it grants a CONNECT, repeats its request line, and echoes all else. */
final class EchoServer implements AutoCloseable {
  private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);

  EchoServer(Path socket) throws IOException {
    server.bind(UnixDomainSocketAddress.of(socket));
    Daemons.named("echo").newThread(this::serve).start();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  private void serve() {
    while (server.isOpen()) {
      try (SocketChannel client = server.accept()) {
        BufferedReader lines = new BufferedReader(Channels.newReader(client, UTF_8));
        String line = String.valueOf(lines.readLine());
        if (line.startsWith("CONNECT")) {
          lines.lines().takeWhile(header -> !header.isEmpty()).forEach(header -> {});
          client.write(UTF_8.encode("HTTP/1.0 200 OK\r\n\r\n"));
          line += " " + lines.readLine();
        }
        client.write(UTF_8.encode(line + "\n"));
      } catch (IOException closed) {
        // By the test, or by one client.
      }
    }
  }
}
