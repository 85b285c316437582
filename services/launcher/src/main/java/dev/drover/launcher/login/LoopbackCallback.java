package dev.drover.launcher.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.TokenView;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;

/** The port on 127.0.0.1 to which the browser brings the code, as in RFC 8252. */
final class LoopbackCallback implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final String state = Ids.random();
  private final Function<String, TokenView> redeem;
  private final CompletableFuture<TokenView> outcome = new CompletableFuture<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(4, Daemons.named("drover-login"));
  private final HttpServer server;

  /** {@code redeem} trades the code for a token, so that the browser can show how that went. */
  LoopbackCallback(Function<String, TokenView> redeem) {
    this.redeem = redeem;
    try {
      server =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    } catch (IOException e) {
      throw ErrorCode.CANNOT_LISTEN.exception(
          "Cannot listen on 127.0.0.1 for the browser. Pass --no-browser.", e);
    }
    server.setExecutor(threads);
    server.createContext("/callback", this::serve);
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  String state() {
    return state;
  }

  TokenView await() throws InterruptedException {
    try {
      return outcome.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw (DroverException) requireNonNull(e.getCause());
    } catch (TimeoutException e) {
      throw ErrorCode.TIMEOUT.exception(
          "No browser came back within %d minutes. If yours is on another machine, pass --no-browser."
              .formatted(PATIENCE.toMinutes()),
          e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  /** Any page or program can reach the port, so a request without the state ends nothing. */
  private void serve(HttpExchange exchange) throws IOException {
    if (!MessageDigest.isEqual(
        state.getBytes(UTF_8), parameter(exchange, "state").getBytes(UTF_8))) {
      answer(
          exchange,
          400,
          "This is not the sign-in that the command is waiting for. Open the link that it printed.");
      return;
    }
    try {
      String code = parameter(exchange, "code");
      if (code.isEmpty()) {
        throw ErrorCode.UNAUTHORIZED.exception("The sign-in was cancelled in the browser.");
      }
      TokenView token = redeem.apply(code);
      try {
        answer(
            exchange,
            200,
            "The command line is signed in as " + token.user() + ". You can close this tab.");
      } finally {
        outcome.complete(token);
      }
    } catch (DroverException refusal) {
      try {
        answer(exchange, 403, String.valueOf(refusal.getMessage()));
      } finally {
        outcome.completeExceptionally(refusal);
      }
    }
  }

  /** Empty if it is absent. */
  private static String parameter(HttpExchange exchange, String name) {
    return Stream.of(requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&"))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst()
        .orElse("");
  }

  private static void answer(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = (text + "\n").getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
      exchange.getResponseHeaders().set("Cache-Control", "no-store");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
