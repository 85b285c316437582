package dev.drover.launcher.forge;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/**
 * Passes a gateway's requests on to a forge. It can act at the worst moment: when the forge has
 * done what was asked, and the gateway has not heard so.
 */
final class Tripwire implements AutoCloseable {
  private record Trap(Pattern request, Runnable action, CompletableFuture<?> sprung) {}

  final String url;

  /** Each as its method, a space and its path. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  private final String forge;
  private final HttpServer server;
  private final HttpClient http = HttpClient.newHttpClient();
  private final Queue<Trap> traps = new ConcurrentLinkedQueue<>();

  Tripwire(String forge) throws IOException {
    this.forge = forge;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::pass);
    server.start();
    url = "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Acts once, at the first request that matches after the earlier traps have sprung. */
  CompletableFuture<?> at(String request, Runnable action) {
    Trap trap = new Trap(Pattern.compile(request), action, new CompletableFuture<>());
    traps.add(trap);
    return trap.sprung();
  }

  private void pass(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(forge + exchange.getRequestURI()))
              .version(HttpClient.Version.HTTP_1_1)
              .header("Authorization", exchange.getRequestHeaders().getFirst("Authorization"))
              .header("Content-Type", "application/json")
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
              .build();
      HttpResponse<byte[]> answer =
          http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
      String line = request.method() + " " + request.uri().getPath();
      requests.add(line);
      Trap trap = traps.peek();
      if (trap != null && trap.request().matcher(line).matches()) {
        traps.remove().action().run();
        trap.sprung().complete(null);
        return;
      }
      byte[] body = answer.body();
      exchange.sendResponseHeaders(answer.statusCode(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
