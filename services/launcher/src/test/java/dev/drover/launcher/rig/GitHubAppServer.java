package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * The part of GitHub's API that one App signs in to. It checks each JWT with the JDK alone. The App
 * is installed on {@code acme/shop} and {@code acme/lib}.
 */
public final class GitHubAppServer implements AutoCloseable {
  public static final String APP_ID = "4242";
  public static final long INSTALLATION = 77;

  /** Every token begins with it. */
  public static final String TOKEN_PREFIX = "ghs_minted";

  private static final List<String> REPOSITORIES = List.of("shop", "lib");
  private static final int PKCS8_HEADER_BYTES = 26;

  /** An answer. In its body, single quotes stand for double ones. */
  public record Answer(int status, String body) {}

  public final String url;

  /** Each as its method and path. */
  public final List<String> requests = new CopyOnWriteArrayList<>();

  /** From each token to the one repository that it is for. */
  public final Map<String, String> tokens = new ConcurrentHashMap<>();

  /** Answers for a token's own repository, by the request's method and path. */
  public final Map<String, Answer> routes = new ConcurrentHashMap<>();

  /** If set, it answers every request. {@code AUTH} stands for the request's credential. */
  public volatile Answer trouble;

  private final KeyPair key;
  private final InstantSource clock;
  private final Consumer<String> onToken;
  private final HttpServer server;

  public GitHubAppServer(InstantSource clock, Consumer<String> onToken)
      throws IOException, GeneralSecurityException {
    this.clock = clock;
    this.onToken = onToken;
    KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
    rsa.initialize(2048);
    key = rsa.generateKeyPair();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
    url = "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The private key in PKCS#1, as GitHub gives it. */
  public String pem() {
    byte[] pkcs8 = key.getPrivate().getEncoded();
    return "-----BEGIN RSA PRIVATE KEY-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'})
            .encodeToString(Arrays.copyOfRange(pkcs8, PKCS8_HEADER_BYTES, pkcs8.length))
        + "\n-----END RSA PRIVATE KEY-----\n";
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String request = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
      String credential =
          String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"))
              .replaceFirst("^Bearer ", "");
      byte[] body = exchange.getRequestBody().readAllBytes();
      requests.add(request);
      Answer answer = trouble != null ? trouble : answer(request, credential, body);
      byte[] text = answer.body().replace('\'', '"').replace("AUTH", credential).getBytes(UTF_8);
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.getResponseHeaders().add("Location", url + "/moved");
      exchange.sendResponseHeaders(answer.status(), text.length);
      exchange.getResponseBody().write(text);
    }
  }

  private Answer answer(String request, String credential, byte[] body) {
    Answer notFound = new Answer(404, "{'message':'Not Found'}");
    if (tokens.containsKey(credential)) {
      boolean isItsOwn =
          !request.contains(" /repos/") || request.contains("/repos/" + tokens.get(credential));
      return isItsOwn ? routes.getOrDefault(request, notFound) : notFound;
    }
    if (!isValidJwt(credential)) {
      return new Answer(401, "{'message':'A JSON web token could not be decoded'}");
    }
    if (request.equals("GET /app")) {
      return new Answer(200, "{'id':%s,'slug':'acme-drover'}".formatted(APP_ID));
    }
    if (request.matches(
        "GET /repos/acme/(%s)/installation".formatted(String.join("|", REPOSITORIES)))) {
      return new Answer(200, "{'id':%d}".formatted(INSTALLATION));
    }
    return request.equals("POST /app/installations/" + INSTALLATION + "/access_tokens")
        ? mint(Json.parseObject(body).path("repositories"))
        : notFound;
  }

  private Answer mint(JsonNode repositories) {
    if (repositories.size() != 1 || !REPOSITORIES.contains(repositories.get(0).asText())) {
      return new Answer(422, "{'message':'There is at least one repository that does not exist'}");
    }
    String token = TOKEN_PREFIX + Ids.random();
    tokens.put(token, "acme/" + repositories.get(0).asText());
    onToken.accept(token);
    return new Answer(
        201,
        "{'token':'%s','expires_at':'%s'}"
            .formatted(
                token, clock.instant().plus(Duration.ofHours(1)).truncatedTo(ChronoUnit.SECONDS)));
  }

  private boolean isValidJwt(String jwt) {
    String[] parts = jwt.split("\\.", -1);
    if (parts.length != 3) {
      return false;
    }
    Base64.Decoder base64 = Base64.getUrlDecoder();
    JsonNode claims = Json.parseObject(base64.decode(parts[1]));
    long now = clock.instant().getEpochSecond();
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initVerify(key.getPublic());
      signature.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
      return signature.verify(base64.decode(parts[2]))
          && Json.parseObject(base64.decode(parts[0])).path("alg").asText().equals("RS256")
          && claims.path("iss").asText().equals(APP_ID)
          && claims.path("iat").asLong(Long.MAX_VALUE) <= now
          && claims.path("exp").asLong() > now
          && claims.path("exp").asLong() <= now + 600;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
