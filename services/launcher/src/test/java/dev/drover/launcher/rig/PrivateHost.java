package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * An https server, each of whose top directories wants a secret of its own. Its name is known only
 * to a JVM that is given {@link #hostsFile}, and no port inside a sandbox stands for its address.
 */
public final class PrivateHost implements AutoCloseable {
  private static final String NAME = "packages.test";
  private static final String ADDRESS = "127.0.0.2";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public final Path caFile;
  public final Path hostsFile;

  /** The secrets that have been let in. */
  public final Set<String> admitted = ConcurrentHashMap.newKeySet();

  private final HttpsServer server;
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();

  public PrivateHost(Machine machine) throws Exception {
    Certificate certificate = Certificate.make(machine, "dns:" + NAME, "-1d");
    caFile = Machine.write(machine.home.resolve("ca.pem"), certificate.pem());
    hostsFile =
        Machine.write(
            machine.home.resolve("hosts"),
            "127.0.0.1 localhost %s\n%s %s\n"
                .formatted(InetAddress.getLocalHost().getHostName(), ADDRESS, NAME));
    KeyManagerFactory keys =
        new PemKeyCertOptions()
            .setCertValue(Buffer.buffer(certificate.pem()))
            .setKeyValue(Buffer.buffer(certificate.key()))
            .getKeyManagerFactory(null);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getAllByName(ADDRESS)[0], 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.start();
  }

  public String name() {
    return NAME + ":" + server.getAddress().getPort();
  }

  public String address() {
    return ADDRESS + ":" + server.getAddress().getPort();
  }

  public void put(String path, byte[] content) {
    files.put(path, content);
  }

  /** Serves the files that are put there. */
  public void serve(String directory, String secret) {
    guard(
        directory,
        secret,
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          exchange
              .getResponseHeaders()
              .add("Content-Type", path.endsWith("/") ? "text/html" : "application/octet-stream");
          exchange.sendResponseHeaders(files.containsKey(path) ? 200 : 404, 0);
          exchange.getResponseBody().write(files.getOrDefault(path, new byte[0]));
        });
  }

  /** Passes requests on to a plain server. */
  public void forward(String directory, String secret, String url) {
    guard(
        directory,
        secret,
        exchange -> {
          HttpRequest.Builder request =
              HttpRequest.newBuilder(URI.create(url + exchange.getRequestURI()))
                  .method(
                      exchange.getRequestMethod(),
                      HttpRequest.BodyPublishers.ofByteArray(
                          exchange.getRequestBody().readAllBytes()));
          for (String header : List.of("Content-Type", "Content-Encoding", "Git-Protocol")) {
            exchange
                .getRequestHeaders()
                .getOrDefault(header, List.of())
                .forEach(value -> request.header(header, value));
          }
          HttpResponse<byte[]> reply =
              HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
          exchange
              .getResponseHeaders()
              .put("Content-Type", reply.headers().allValues("Content-Type"));
          exchange.sendResponseHeaders(reply.statusCode(), 0);
          exchange.getResponseBody().write(reply.body());
        });
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void guard(String directory, String secret, HttpHandler handler) {
    String login = "Basic " + Base64.getEncoder().encodeToString(("bot:" + secret).getBytes(UTF_8));
    Set<String> accepted = Set.of(login, "Bearer " + secret, "token " + secret);
    server.createContext(
        "/" + directory + "/",
        exchange -> {
          try (exchange) {
            if (accepted.contains(
                String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")))) {
              admitted.add(secret);
              handler.handle(exchange);
            } else {
              exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"private\"");
              exchange.sendResponseHeaders(401, -1);
            }
          }
        });
  }
}
