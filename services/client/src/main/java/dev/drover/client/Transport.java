package dev.drover.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.McpHeaders;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** HTTP to one gateway: the token, problems as exceptions, and trying again. */
final class Transport {
  private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(30);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(1);
  private static final Duration NOTICEABLE = Duration.ofSeconds(5);
  private static final int MAX_PROBLEM_BYTES = 64 << 10;
  private static final String UNREACHABLE = "unreachable";
  private static final Set<String> PASSING =
      Set.of(
          UNREACHABLE,
          "not_ready",
          "overloaded",
          "outcome_unknown",
          "worker_unreachable",
          "rate_limited",
          "store_damaged");

  private final String base;
  private final @Nullable String authorization;
  private final Duration patience;
  private final HttpClient http;

  /**
   * Until the gateway has been reached once, a refused connection more likely means a wrong URL.
   */
  private volatile boolean reached;

  private volatile Consumer<DroverException> onDelay = cause -> {};
  private volatile Consumer<RunningRequest> onProgress = request -> {};

  Transport(URI gateway, @Nullable String token, Duration patience) {
    if (gateway.getHost() == null
        || !Set.of("http", "https").contains(String.valueOf(gateway.getScheme()))) {
      throw new DroverException(
          "invalid_url", "The gateway's URL must look like http://HOST:PORT.");
    }
    if (token != null && !token.matches("[ -~]+")) {
      throw new DroverException(
          "unauthorized",
          "The token must be one line of ASCII. Copy it again, or save its file as UTF-8.");
    }
    // Without any user and password, as it appears in messages.
    this.base = gateway.toString().replaceFirst("//[^/]*@", "//").replaceFirst("/+$", "");
    this.authorization = token == null ? null : "Bearer " + token;
    this.patience = patience;
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5));
    if (gateway.getScheme().equals("http")) {
      // It follows no redirect, so it never needs the default context, which is slow to load.
      client.sslContext(new SSLContext(null, null, "none") {}).sslParameters(new SSLParameters());
    }
    this.http = client.build();
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  byte[] get(String path, Collection<Map.Entry<String, String>> query) {
    String parameters =
        query.stream()
            .map(each -> encode(each.getKey()) + "=" + encode(each.getValue()))
            .collect(Collectors.joining("&"));
    HttpRequest request = request(parameters.isEmpty() ? path : path + "?" + parameters).build();
    return persist(() -> send(request));
  }

  /** For a body that may not fit in memory, and whose size is known. */
  void download(String path, Path file, long bytes) {
    persist(() -> receive(request(path).build(), file, bytes));
    if (file.toFile().length() != bytes) {
      throw wrongSize(bytes);
    }
  }

  byte[] post(String path, Object body) {
    return post(path, Json.bytes(body), "application/json");
  }

  byte[] post(String path, byte[] body, String contentType) {
    return write("POST", path, body, contentType);
  }

  /** With a key, so that it happens once however often it is repeated. */
  byte[] write(String method, String path, byte[] body, String contentType) {
    return write(method, path, body, contentType, Ids.random());
  }

  /** A later call with the same key, from any process, is a repeat of this one. */
  <T> T postOnce(String key, String path, Object body, Class<T> type) {
    return Json.read(write("POST", path, Json.bytes(body), "application/json", key), type);
  }

  /** MCP gives some JSON-RPC errors a status of 400 or 404. They are answers all the same. */
  byte[] postMcp(JsonNode message) {
    HttpRequest.Builder builder =
        keyed("POST", "/mcp", Json.bytes(message), "application/json", Ids.random());
    McpHeaders.of(message).forEach((name, value) -> builder.header(name, McpHeaders.encode(value)));
    HttpRequest request = builder.build();
    return persist(() -> send(request, body -> objectIn(body).has("jsonrpc")));
  }

  private byte[] write(String method, String path, byte[] body, String contentType, String key) {
    HttpRequest request = keyed(method, path, body, contentType, key).build();
    return persist(() -> send(request));
  }

  private HttpRequest.Builder keyed(
      String method, String path, byte[] body, String contentType, String key) {
    return request(path)
        .header("Content-Type", contentType)
        .header("Idempotency-Key", key)
        .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
  }

  /** A parameter with no value is left out. */
  <T> T get(String path, Class<T> type, @Nullable String... namesAndValues) {
    List<Map.Entry<String, String>> query = new ArrayList<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      if (namesAndValues[i + 1] != null) {
        query.add(
            Map.entry(requireNonNull(namesAndValues[i]), requireNonNull(namesAndValues[i + 1])));
      }
    }
    return Json.read(get(path, query), type);
  }

  <T> T post(String path, Object body, Class<T> type) {
    return Json.read(post(path, body), type);
  }

  /** For what must not happen twice and takes no key: one attempt, which may take that long. */
  <T> T postUnrepeated(String path, Object body, Duration work, Class<T> type) {
    HttpRequest request =
        request(path)
            .timeout(work.plus(ANSWER_PATIENCE))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(body)))
            .build();
    return Json.read(send(request), type);
  }

  void delete(String path) {
    persist(() -> send(request(path).DELETE().build()));
  }

  <T> T delete(String path, Class<T> type) {
    return Json.read(persist(() -> send(request(path).DELETE().build())), type);
  }

  boolean isReady() {
    try {
      send(request("/readyz").build());
      return true;
    } catch (DroverException e) {
      return false;
    }
  }

  /** One attempt. */
  WebSocket openSocket(String path, WebSocket.Listener listener) {
    try {
      WebSocket socket =
          http.newWebSocketBuilder()
              .header("Authorization", requireNonNull(authorization))
              .connectTimeout(ANSWER_PATIENCE)
              .buildAsync(URI.create(base.replaceFirst("^http", "ws") + path), listener)
              .join();
      reached = true;
      return socket;
    } catch (CompletionException e) {
      if (e.getCause() instanceof WebSocketHandshakeException refused) {
        reached = true;
        HttpResponse<?> response = refused.getResponse();
        throw problem(response.statusCode(), String.valueOf(response.body()).getBytes(UTF_8));
      }
      throw unreachable(e);
    }
  }

  void onDelay(Consumer<DroverException> listener) {
    onDelay = listener;
  }

  void onProgress(Consumer<RunningRequest> listener) {
    onProgress = listener;
  }

  /** Repeats an attempt for as long as its failure may pass, and patience lasts. */
  <T> T persist(Supplier<T> attempt) {
    long since = System.nanoTime();
    boolean told = false;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, MAX_BACKOFF.toMillis())) {
      try {
        return attempt.get();
      } catch (DroverException e) {
        // The first attempt may have reported progress for minutes, which uses up no patience.
        since = pause == FIRST_PAUSE_MILLIS ? System.nanoTime() : since;
        long waited = System.nanoTime() - since;
        if (!reached || !mayPass(e) || waited >= patience.toNanos()) {
          throw e;
        }
        if (!told && waited > NOTICEABLE.toNanos()) {
          told = true;
          onDelay.accept(e);
        }
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        throw interrupted(e);
      }
    }
  }

  static boolean mayPass(DroverException failure) {
    return PASSING.contains(failure.code());
  }

  DroverException unreachable(Throwable cause) {
    if (comesFrom(cause, CertificateException.class)) {
      return new DroverException(
          "untrusted",
          "The certificate of %s is not trusted, has expired, or is for another name. Set DROVER_CA to its authority's PEM file, and DROVER_URL to a name in it."
              .formatted(base),
          cause);
    }
    // With the wrong scheme, the connection is made, and nothing sensible comes back.
    boolean nobodyThere =
        comesFrom(cause, ConnectException.class) || comesFrom(cause, HttpTimeoutException.class);
    String advice =
        reached || nobodyThere
            ? "Start it with 'drover up', or correct DROVER_URL or the choice in 'drover servers'."
            : "Something answers there, so check whether DROVER_URL needs http:// or https://.";
    return new DroverException(
        UNREACHABLE, "Cannot reach Drover at " + base + ". " + advice, cause);
  }

  private static boolean comesFrom(@Nullable Throwable failure, Class<?> kind) {
    return failure != null && (kind.isInstance(failure) || comesFrom(failure.getCause(), kind));
  }

  static DroverException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return ErrorCode.INTERRUPTED.exception("The thread was interrupted.", cause);
  }

  private HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .timeout(ANSWER_PATIENCE)
            .header("Accept", "*/*, " + ProgressLines.TYPE);
    return authorization == null ? request : request.header("Authorization", authorization);
  }

  private byte[] send(HttpRequest request) {
    return send(request, body -> false);
  }

  /** A status of 300 or more is a failure, unless {@code isAnswer} takes its body. */
  private byte[] send(HttpRequest request, Predicate<byte[]> isAnswer) {
    ProgressLines lines = new ProgressLines();
    CompletableFuture<HttpResponse<byte[]>> exchange =
        http.sendAsync(request, lines::subscriberFor);
    try {
      CompletableFuture.anyOf(exchange, lines.begun()).get();
      reached = true;
      if (lines.begun().isDone()) {
        return resultIn(lines.awaitOutcome(ANSWER_PATIENCE, onProgress));
      }
      HttpResponse<byte[]> response = exchange.get();
      if (response.statusCode() >= 300 && !isAnswer.test(response.body())) {
        throw problem(response.statusCode(), response.body());
      }
      return response.body();
    } catch (ExecutionException e) {
      // Past the connection itself, a write may have arrived, and must be asked about again.
      reached |=
          !(e.getCause() instanceof ConnectException)
              && request.headers().firstValue("Idempotency-Key").isPresent();
      throw unreachable(requireNonNullElse(e.getCause(), e));
    } catch (IOException e) {
      throw unreachable(e);
    } catch (InterruptedException e) {
      throw interrupted(e);
    } finally {
      // If it is not over, this hangs up, which cancels a read.
      exchange.cancel(true);
    }
  }

  private Path receive(HttpRequest request, Path file, long bytes) {
    CompletableFuture<HttpResponse<Path>> exchange =
        http.sendAsync(
            request, HttpResponse.BodyHandlers.ofFile(file, CREATE, WRITE, TRUNCATE_EXISTING));
    try {
      long length = 0;
      long grewAt = System.nanoTime();
      while (!endsSoon(exchange)) {
        long now = file.toFile().length();
        if (now > bytes + MAX_PROBLEM_BYTES) {
          throw wrongSize(bytes);
        }
        grewAt = now == length ? grewAt : System.nanoTime();
        length = now;
        if (System.nanoTime() - grewAt > ANSWER_PATIENCE.toNanos()) {
          throw new HttpTimeoutException("The gateway has fallen silent.");
        }
      }
      int status = exchange.get().statusCode();
      reached = true;
      if (status >= 300) {
        try (InputStream in = Files.newInputStream(file)) {
          throw problem(status, in.readNBytes(MAX_PROBLEM_BYTES));
        }
      }
      return file;
    } catch (ExecutionException | IOException e) {
      throw unreachable(requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      throw interrupted(e);
    } finally {
      exchange.cancel(true);
    }
  }

  private static boolean endsSoon(CompletableFuture<?> exchange)
      throws ExecutionException, InterruptedException {
    try {
      exchange.get(FIRST_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    }
  }

  private DroverException wrongSize(long bytes) {
    return new DroverException(
        "unexpected_response",
        "%s did not send the %d bytes that the blob has.".formatted(base, bytes));
  }

  private byte[] resultIn(JsonNode outcome) {
    JsonNode error = outcome.get("error");
    if (error != null) {
      throw problem(error.path("status").asInt(), Json.bytes(error));
    }
    return outcome.has("download")
        ? get("/v1/blobs/" + encode(outcome.at("/download/blob").asText()), List.of())
        : Json.bytes(outcome.path("result"));
  }

  /** Empty if the body is not a JSON object, as a proxy's page of errors is not. */
  private static JsonNode objectIn(byte[] body) {
    try {
      return Json.parseObject(body);
    } catch (MalformedJsonException e) {
      return Json.object();
    }
  }

  private DroverException problem(int status, byte[] body) {
    JsonNode problem = objectIn(body);
    if (problem.hasNonNull("code")) {
      return new DroverException(problem.path("code").asText(), problem.path("detail").asText());
    }
    // A proxy answers 502 to 504 while the gateway behind it restarts.
    return new DroverException(
        status >= 502 ? UNREACHABLE : "unexpected_response",
        "%s answered %d, and not as Drover does. Check DROVER_URL.".formatted(base, status));
  }
}
