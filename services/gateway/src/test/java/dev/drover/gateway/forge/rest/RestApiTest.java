package dev.drover.gateway.forge.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.ForgeLogin;
import dev.drover.gateway.forge.Repository;
import dev.drover.gateway.forge.Subject;
import dev.drover.model.api.ForgeKind;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What all clients do on the wire, against a server on loopback that each test scripts. */
class RestApiTest {
  private static final String TOKEN = "s3cret-token";
  private static final String USER = "{\"id\": 1, \"login\": \"bot\"}";
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final CheckRun JOB =
      new CheckRun("1", "test", CheckRun.State.FAILED, null, null, "1");

  private final Vertx vertx = Vertx.vertx();
  private final List<HttpServerRequest> requests = new CopyOnWriteArrayList<>();
  private final List<HttpServerRequest> elsewhere = new CopyOnWriteArrayList<>();
  private volatile Instant now = START;
  private volatile Handler<HttpServerRequest> script = request -> request.response().end(USER);
  private final ForgeClients clients = new ForgeClients(vertx.getOrCreateContext(), () -> now);
  private final HttpServer server =
      listen(
          request -> {
            requests.add(request);
            script.handle(request);
          });
  private final int otherPort =
      listen(
              request -> {
                elsewhere.add(request);
                request.response().end("[]");
              })
          .actualPort();
  private final Forge forge = open("one", TOKEN);

  @AfterEach
  void stop() {
    clients.close();
    vertx.close().await();
  }

  private HttpServer listen(Handler<HttpServerRequest> handler) {
    return vertx.createHttpServer().requestHandler(handler).listen(0, "127.0.0.1").await();
  }

  private Forge open(String login, String token) {
    return clients.open(
        ForgeKind.GITHUB,
        new Repository("https://github.test", "acme/shop"),
        "http://127.0.0.1:" + server.actualPort() + "/api/",
        ForgeLogin.ofToken(login, token));
  }

  /** Headers are written as {@code a: b; c: d}. */
  private void answer(int status, String headers, String body) {
    script =
        request -> {
          Stream.of(headers.split("; "))
              .filter(header -> !header.isEmpty())
              .map(header -> header.split(": ", 2))
              .forEach(header -> request.response().putHeader(header[0], header[1]));
          request.response().setStatusCode(status).end(body);
        };
  }

  private static ForgeException failureOf(Future<?> call) {
    return catchThrowableOfType(ForgeException.class, call::await);
  }

  private static String comment(int id) {
    return "{\"id\": %d, \"body\": \"c%1$d\", \"user\": null, \"created_at\": \"%s\"}"
        .formatted(id, START);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          403 | X-RateLimit-Remaining: 0; X-RateLimit-Reset: 1767225900 | {} | 300
          403 | X-RateLimit-Remaining: 0; X-RateLimit-Reset: 1767229220; Date: Thu, 01 Jan 2026 01:00:00 GMT | {} | 20
          403 | Retry-After: 30; X-RateLimit-Remaining: 9; X-RateLimit-Reset: 1767225900 | {} | 30
          403 | X-RateLimit-Remaining: 9; X-RateLimit-Reset: 1767225900 | {"message": "A secondary rate limit"} | 60
          429 | RateLimit-Remaining: 0; RateLimit-Reset: 1767225645 | Retry later | 45
          429 | RateLimit-Remaining: 0; RateLimit-Reset: 7 | Retry later | 7
          429 | Retry-After: Thu, 01 Jan 2026 00:02:00 GMT | {} | 120
          429 | Retry-After: 999999999999999999 | {} | 3600
          429 | Retry-After: soon | {} | 60
          503 | Retry-After: -5 | <html> | 1
          """)
  void aLoginRestsUntilItsRateLimitEnds(int status, String headers, String body, int seconds) {
    answer(status, headers, body);
    Instant end = START.plusSeconds(seconds);
    assertThat(failureOf(forge.self()).retryAt()).contains(end);

    answer(200, "", USER);
    now = end.minusMillis(1);
    assertThat(failureOf(open("one", TOKEN).defaultBranch()).retryAt()).contains(end);
    assertThat(requests).hasSize(1);
    assertThat(open("another", TOKEN).self().await().id()).isEqualTo(1);

    now = end;
    assertThat(forge.self().await().id()).isEqualTo(1);
  }

  @Test
  void theLastRequestOfALimitSucceedsAndNoOtherIsSent() {
    answer(200, "X-RateLimit-Remaining: 0; X-RateLimit-Reset: 1767225900", USER);

    assertThat(forge.self().await().id()).isEqualTo(1);
    assertThat(failureOf(forge.self())).hasMessageContaining("until 2026-01-01T00:05:00Z");
    assertThat(requests).hasSize(1);
  }

  @Test
  void anUnchangedAnswerIsNotSentAgainAndIsNotSharedBetweenLogins() {
    answer(200, "ETag: \"v1\"; X-RateLimit-Remaining: 0; X-RateLimit-Reset: 1", USER);
    forge.self().await();
    now = now.plusSeconds(1);
    answer(304, "", "");

    assertThat(forge.self().await().login()).isEqualTo("bot");
    assertThat(forge.self().await().login()).isEqualTo("bot");
    answer(200, "", USER);
    open("another", TOKEN).self().await();

    assertThat(requests)
        .map(request -> request.getHeader("If-None-Match"))
        .containsExactly(null, "\"v1\"", "\"v1\"", null);
  }

  @Test
  void fourOfALoginsRequestsRunAtOnceAndTheRestWait() {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    script =
        request -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          vertx.setTimer(
              20,
              id -> {
                running.decrementAndGet();
                request.response().end(USER);
              });
        };

    Future.all(Stream.generate(forge::self).limit(20).toList()).await();

    assertThat(requests).hasSize(20);
    assertThat(most).hasValueBetween(1, 4);
  }

  @Test
  void aNextPageIsAskedOfTheSameServerWhateverItsLinkSays() {
    script =
        request -> {
          if (request.getParam("page") == null) {
            String link = "<http://127.0.0.1:%d/x?per_page=2&page=2>; rel=\"next\"";
            request.response().putHeader("Link", link.formatted(otherPort));
            request.response().end(List.of(comment(1), comment(2)).toString());
          } else {
            request.response().end(List.of(comment(2), comment(3)).toString());
          }
        };

    assertThat(forge.comments(Subject.issue(7)).await())
        .map(Comment::text)
        .containsExactly("c1", "c2", "c3");
    assertThat(requests.get(1).uri())
        .isEqualTo("/api/repos/acme/shop/issues/7/comments?per_page=2&page=2");
    assertThat(elsewhere).isEmpty();
  }

  @Test
  void aListWithNoEndIsRefused() {
    script = request -> request.response().putHeader("Link", "</?page=2>; rel=next").end("[]");

    assertThat(failureOf(forge.comments(Subject.issue(7)))).hasMessageContaining("100 pages");
    assertThat(requests).hasSize(100);
  }

  @Test
  void aRedirectToAnotherServerOrInACircleIsRefused() {
    answer(307, "Location: http://127.0.0.1:" + otherPort + "/", "");
    assertThat(failureOf(forge.self())).hasMessageContaining("only within one server");
    answer(301, "Location: /api/user", "");
    assertThat(failureOf(forge.self())).hasMessageContaining("a few redirects");
    answer(302, "Location: http://localhost:" + otherPort + "/", "");
    assertThat(forge.endOfLog(JOB, 100).await()).as("Plain HTTP on another host").isEmpty();

    assertThat(elsewhere).isEmpty();
  }

  @Test
  void onlyTheEndOfAHugeLogIsKeptAndAHugeAnswerIsRefused() {
    Buffer megabyte = Buffer.buffer("123456789 ".repeat(104_858));
    script =
        request -> {
          HttpServerResponse response = request.response().setChunked(true);
          Future<Void> sent = Future.succeededFuture();
          for (int i = 0; i < 40; i++) {
            sent = sent.compose(done -> response.write(megabyte));
          }
          sent.onSuccess(done -> response.end("\n10%\r50%\r100%\r\nThe \0end 🚀\n"));
        };

    assertThat(forge.endOfLog(JOB, 20).await()).contains("789\n100%\nThe ␀end 🚀");
    assertThat(failureOf(forge.self())).hasMessageContaining("larger than 16 MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          401 | '' | {"message": "Bad token s3cret-token"} | forge_refused | (Bad token …). The git credential's token is wrong
          403 | X-Accepted-GitHub-Permissions: issues=write | {} | forge_refused | the permission issues=write
          422 | '' | {"message": "No", "errors": [{"message": "No commits"}]} | forge_refused | (No: No commits)
          200 | '' | <html>Sign in</html> | forge_refused | no answer of its API
          200 | '' | {"id": "one"} | forge_refused | no valid id
          502 | '' | <html>s3cret-token</html> | forge_unavailable | GET /api/user with 502.
          """)
  void aFailureNamesItsCause(int status, String headers, String body, String code, String cause) {
    answer(status, headers, body);

    assertThat(failureOf(forge.self()))
        .hasMessageContaining(cause)
        .hasMessageNotContaining(TOKEN)
        .returns(code, ForgeException::code);
  }

  @Test
  void aTokensLineEndIsDroppedAndABrokenTokenIsNotQuoted() {
    open("one", TOKEN + "\r\n").self().await();

    assertThat(requests.get(0).getHeader("Authorization")).isEqualTo("Bearer " + TOKEN);
    assertThat(failureOf(open("one", TOKEN + "\nmore").self()))
        .hasMessageContaining("Store it again")
        .hasMessageNotContaining(TOKEN);
  }

  @Test
  void requestsGoThroughTheProxyThatJavaIsGiven() {
    Repository inside = new Repository("http://forge.test", "acme/shop");
    System.setProperty("http.proxyHost", "127.0.0.1");
    System.setProperty("http.proxyPort", String.valueOf(server.actualPort()));
    try {
      clients.open(ForgeKind.GITEA, inside, null, ForgeLogin.ofToken("a", TOKEN)).self().await();
    } finally {
      System.clearProperty("http.proxyHost");
      System.clearProperty("http.proxyPort");
    }

    assertThat(requests.get(0).uri()).isEqualTo("http://forge.test/api/v1/user");
  }

  @Test
  void aServerThatIsAwayOrAGatewayThatStopsFailsTheCall() {
    script = request -> clients.close();
    assertThat(failureOf(forge.self())).hasMessageContaining("stopping");

    server.close().await();
    try (ForgeClients others = new ForgeClients(vertx.getOrCreateContext(), () -> now)) {
      Repository away = new Repository("http://" + requests.get(0).getHeader("Host"), "acme/shop");
      assertThat(
              failureOf(
                  others.open(ForgeKind.GITEA, away, null, ForgeLogin.ofToken("a", "b")).self()))
          .hasMessageContaining("cannot connect to 127.0.0.1")
          .returns("forge_unavailable", ForgeException::code);
    }
  }
}
