package dev.drover.platform.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Sends the requests that a GitHub App signs with its key. It follows no redirect. */
final class AppApi {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  /** GitHub takes a JWT of up to ten minutes, and its clock may differ from this one. */
  private static final Duration CLOCK_DRIFT = Duration.ofMinutes(1);

  private static final Duration JWT_LIFETIME = Duration.ofMinutes(8);

  private final InstantSource clock;
  private final Supplier<HttpClient> http =
      Suppliers.memoize(() -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());

  AppApi(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * A POST if there is a body, and else a GET. It does not block.
   *
   * @param ifNotFound the advice for a 404 or a 422
   */
  CompletableFuture<JsonNode> send(
      AppCredential app, String path, @Nullable JsonNode body, String ifNotFound) {
    return CompletableFuture.supplyAsync(() -> jwtOf(app))
        .thenCompose(
            jwt -> {
              ByteArrayOutputStream answer = new ByteArrayOutputStream();
              CompletableFuture<HttpResponse<Void>> exchange =
                  http.get().sendAsync(request(app, jwt, path, body), keepStart(answer));
              // The client's own timeout ends at the headers, and a body may never end.
              CompletableFuture.delayedExecutor(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                  .execute(() -> exchange.cancel(true));
              return exchange.handle(
                  (response, failure) -> {
                    if (failure != null) {
                      throw unanswered(app, failure);
                    }
                    return read(
                        app,
                        response,
                        answer.toString(UTF_8).replace(jwt, "[redacted]"),
                        ifNotFound);
                  });
            });
  }

  @SuppressWarnings("JavaUtilDate") // The library takes nothing else.
  private String jwtOf(AppCredential app) {
    Instant now = clock.instant();
    SignedJWT jwt =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.RS256).type(JOSEObjectType.JWT).build(),
            new JWTClaimsSet.Builder()
                .issuer(app.app().id())
                .issueTime(Date.from(now.minus(CLOCK_DRIFT)))
                .expirationTime(Date.from(now.plus(JWT_LIFETIME)))
                .build());
    try {
      jwt.sign(new RSASSASigner(AppKey.parse(app.pem().get())));
    } catch (JOSEException e) {
      throw ErrorCode.FORGE_REFUSED.exception(
          "The key of %s cannot sign. Set the credential again.".formatted(app));
    }
    return jwt.serialize();
  }

  private static HttpRequest request(
      AppCredential app, String jwt, String path, @Nullable JsonNode body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(app.site().api() + path))
            .header("Authorization", "Bearer " + jwt)
            .header("Accept", "application/vnd.github+json")
            .header("User-Agent", "Drover");
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofString(Json.text(body)));
    }
    return request.build();
  }

  private static HttpResponse.BodyHandler<Void> keepStart(ByteArrayOutputStream answer) {
    return HttpResponse.BodyHandlers.ofByteArrayConsumer(
        piece ->
            piece.filter(any -> answer.size() < MAX_ANSWER_BYTES).ifPresent(answer::writeBytes));
  }

  private static JsonNode read(
      AppCredential app, HttpResponse<Void> response, String text, String ifNotFound) {
    JsonNode answer;
    try {
      answer = Json.mapper().readTree(text);
    } catch (IOException noJson) {
      answer = MissingNode.getInstance();
    }
    int status = response.statusCode();
    if (status / 100 == 2) {
      return answer;
    }
    String said = Text.oneLine(answer.path("message").asText(), 200).replaceFirst("\\.$", "");
    String what =
        "GitHub answered %d%s to %s."
            .formatted(status, said.isEmpty() ? "" : " (" + said + ")", app);
    boolean isLimited =
        status == 429
            || response.headers().firstValue("Retry-After").isPresent()
            || response.headers().allValues("X-RateLimit-Remaining").contains("0");
    if (status >= 500 || isLimited) {
      throw ErrorCode.FORGE_UNAVAILABLE.exception(what + " Try again later.");
    }
    String advice =
        switch (status) {
          case 401 ->
              " Check the App's id, that the key is one of that App's, and this machine's clock.";
          case 404, 422 -> " " + ifNotFound;
          case 301, 302, 307, 308 -> " The repository or the API has moved. Use its new address.";
          default -> "";
        };
    throw ErrorCode.FORGE_REFUSED.exception(what + advice);
  }

  private static DroverException unanswered(AppCredential app, Throwable failure) {
    List<Throwable> causes = Throwables.getCausalChain(failure);
    String cause = "cannot be reached";
    if (causes.stream().anyMatch(CancellationException.class::isInstance)) {
      cause = "gave no answer within " + PATIENCE.toSeconds() + " s";
    } else if (causes.stream().anyMatch(SSLException.class::isInstance)) {
      cause = "failed at TLS. Check its certificate, or name its authority in DROVER_CA";
    }
    return ErrorCode.FORGE_UNAVAILABLE.exception(
        "There is no token for %s, as %s %s.".formatted(app, app.site().api(), cause));
  }
}
