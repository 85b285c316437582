package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** One connection to a proxy, on which a test writes HTTP by hand. */
final class Client implements AutoCloseable {
  /** {@code head} is the status line and the headers. */
  record Reply(String head, String body) {
    int status() {
      return Integer.parseInt(head.substring(9, 12));
    }
  }

  private Socket socket;

  Client(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(30_000);
  }

  Client write(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return this;
  }

  Client send(String methodAndUri, String... headers) throws IOException {
    return write(
        methodAndUri
            + " HTTP/1.1\r\n"
            + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining())
            + "\r\n");
  }

  Reply get(String uri, String... headers) throws IOException {
    return send("GET " + uri, headers).reply();
  }

  Client tunnel(String authority) throws IOException {
    assertThat(send("CONNECT " + authority, "Host: " + authority).head())
        .startsWith("HTTP/1.1 200");
    return this;
  }

  Client startTls(String host, List<X509Certificate> trusted) throws Exception {
    SSLContext context = new TrustedCertificates(trusted).context();
    SSLSocket secured =
        (SSLSocket) context.getSocketFactory().createSocket(socket, host, 443, true);
    SSLParameters parameters = secured.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secured.setSSLParameters(parameters);
    secured.startHandshake();
    socket = secured;
    return this;
  }

  Reply reply() throws IOException {
    String head = head();
    Matcher length = Pattern.compile("(?i)content-length: (\\d+)").matcher(head);
    if (length.find()) {
      return new Reply(head, read(Integer.parseInt(length.group(1))));
    }
    StringBuilder body = new StringBuilder();
    for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
      body.append(chunk);
    }
    return new Reply(head, body.toString());
  }

  String head() throws IOException {
    return readThrough("\r\n\r\n");
  }

  String chunk() throws IOException {
    int size = Integer.parseInt(readThrough("\r\n").strip(), 16);
    return read(size + 2).substring(0, size);
  }

  String read(int bytes) throws IOException {
    return new String(socket.getInputStream().readNBytes(bytes), ISO_8859_1);
  }

  void firstByteOrEnd() throws IOException {
    try {
      read(1);
    } catch (SocketException reset) {
      // It is an end too.
    }
  }

  /** All that comes until the proxy closes the connection. */
  String rest() throws IOException {
    return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private String readThrough(String end) throws IOException {
    String text = "";
    while (!text.endsWith(end)) {
      String more = read(1);
      if (more.isEmpty()) {
        throw new EOFException(text);
      }
      text += more;
    }
    return text;
  }
}
