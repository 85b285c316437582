package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A way to one broker that a test can cut. It puts its own port in place of the broker's in each
 * answer, so a client that starts here never learns another way.
 */
public final class KafkaLink implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new ArrayList<>();
  private final String host;
  private final int port;
  private boolean cut;

  private interface Copy {
    void run() throws IOException;
  }

  public KafkaLink(Kafka.Broker broker) throws IOException {
    URI address = URI.create("//" + broker.bootstrap().replaceFirst(".*://", ""));
    host = address.getHost();
    port = address.getPort();
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            join(listener.accept());
          }
        });
  }

  public String bootstrap() {
    return host + ":" + listener.getLocalPort();
  }

  public synchronized void cut() {
    cut = true;
    sockets.forEach(KafkaLink::hangUp);
    sockets.clear();
  }

  public synchronized void restore() {
    cut = false;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private synchronized void join(Socket client) throws IOException {
    if (cut) {
      hangUp(client);
      return;
    }
    Socket broker = new Socket(host, port);
    client.setTcpNoDelay(true);
    broker.setTcpNoDelay(true);
    sockets.addAll(List.of(client, broker));
    inBackground(
        () -> client.getInputStream().transferTo(broker.getOutputStream()), client, broker);
    inBackground(() -> copyAnswers(broker, client), client, broker);
  }

  private void copyAnswers(Socket broker, Socket client) throws IOException {
    DataInputStream in = new DataInputStream(broker.getInputStream());
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(client.getOutputStream()));
    while (!broker.isClosed()) {
      String answer = new String(in.readNBytes(in.readInt()), ISO_8859_1);
      out.writeInt(answer.length());
      out.writeBytes(answer.replace(onWire(port), onWire(listener.getLocalPort())));
      out.flush();
    }
  }

  /** Kafka writes an address as its host, and then its port in four bytes. */
  private String onWire(int number) {
    return host + new String(ByteBuffer.allocate(4).putInt(number).array(), ISO_8859_1);
  }

  private static void inBackground(Copy copy, Socket... ends) {
    Thread thread =
        new Thread(
            () -> {
              try {
                copy.run();
              } catch (IOException closed) {
                // That is how every connection ends.
              } finally {
                Stream.of(ends).forEach(KafkaLink::hangUp);
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private static void hangUp(Socket socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
