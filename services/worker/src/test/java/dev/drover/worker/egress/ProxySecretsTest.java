package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Secrets that stay outside the sandbox, on real sockets. */
class ProxySecretsTest {
  private static final String KEY = "sk-real/0123456789abcdef";
  private static final String PLACEHOLDER = HeldSecret.placeholderFor("KEY");
  private static final String HOST = "Host: site.test";

  private static final Site MODEL = ProxyRig.secureSite();
  private static final Site OTHER = ProxyRig.plainSite();
  private static final Site GATEWAY = ProxyRig.plainSite();
  @AutoClose private static ProxyRig rig;

  @BeforeAll
  static void start(@TempDir Path directory) {
    List<HostPattern> model = ProxyRig.hosts(MODEL.name());
    rig =
        new ProxyRig(
            directory,
            EgressSettings.allowing(ProxyRig.hosts(MODEL.address(), OTHER.address())),
            new SessionRules(
                List.of(),
                List.of(HeldSecret.of("KEY", model, KEY + "\n")),
                model,
                new SessionRules.GatewayAccess(
                    new Destination("127.0.0.1", GATEWAY.port), "the-sessions-token"),
                List.of()));
  }

  @BeforeEach
  void forget() {
    MODEL.seen.clear();
    MODEL.answer = request -> request.response().end("hello");
    rig.denials.clear();
    rig.calls.clear();
  }

  private static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  static Stream<Arguments> credentials() {
    return Stream.of(
        Arguments.of("x-api-key", PLACEHOLDER, KEY),
        Arguments.of("X-Goog-Api-Key", PLACEHOLDER, KEY),
        Arguments.of("PRIVATE-TOKEN", PLACEHOLDER, KEY),
        Arguments.of("Authorization", "Bearer " + PLACEHOLDER, "Bearer " + KEY),
        Arguments.of("Authorization", "token " + PLACEHOLDER, "token " + KEY),
        Arguments.of("Authorization", "Basic " + PLACEHOLDER, "Basic " + KEY),
        Arguments.of("Authorization", basic("me:" + PLACEHOLDER), basic("me:" + KEY)),
        Arguments.of("Authorization", basic(PLACEHOLDER + ":"), basic(KEY + ":")),
        Arguments.of("User-Agent", PLACEHOLDER, PLACEHOLDER),
        Arguments.of("npm-auth-type", "web", "web"),
        Arguments.of("Cookie", "session=another", null));
  }

  @ParameterizedTest
  @MethodSource("credentials")
  void thePlaceholderBecomesTheSecretOnlyInACredentialHeader(
      String name, String sent, String arrives) throws Exception {
    assertThat(rig.connectWithTls(MODEL).get("/", HOST, name + ": " + sent).status())
        .isEqualTo(200);
    assertThat(MODEL.seen.get(0).headers().get(name)).isEqualTo(arrives);
  }

  @Test
  void inAUrlABodyOrARequestToAnotherHostItStaysAPlaceholder() throws Exception {
    String uri = "/" + PLACEHOLDER + "?q=" + PLACEHOLDER;
    rig.connectWithTls(MODEL)
        .send("POST " + uri, HOST, "Content-Length: " + PLACEHOLDER.length())
        .write(PLACEHOLDER)
        .reply();
    rig.connect().get("http://" + OTHER.address(), "x-api-key: " + PLACEHOLDER);

    assertThat(MODEL.seen.get(0).uri()).isEqualTo(uri);
    assertThat(MODEL.seen.get(0).body()).isEqualTo(PLACEHOLDER);
    assertThat(OTHER.seen.get(0).headers().get("x-api-key")).isEqualTo(PLACEHOLDER);
  }

  static Stream<Arguments> foreign() {
    String own = "x-api-key: " + PLACEHOLDER;
    return Stream.of(
        Arguments.of("/", "x-api-key: sk-another"),
        Arguments.of("/", own + "\r\nx-api-key: sk-another"),
        Arguments.of("/", own + "\r\nAuthorization: Bearer sk-another"),
        Arguments.of("/", "x_api_key: sk-another"),
        Arguments.of("/", own + ",sk-another"),
        Arguments.of("/", "x-api-key: another " + PLACEHOLDER),
        Arguments.of("/", "Authorization: " + basic(PLACEHOLDER + ":sk-another")),
        Arguments.of("/", "Authorization: " + basic("sk-another".repeat(4) + ":" + PLACEHOLDER)),
        Arguments.of("/?key=sk-another", own),
        Arguments.of("/?a=b;%6Bey=sk-another", own),
        Arguments.of("/?" + "a=b&".repeat(2000) + "access_token=sk-another", own),
        Arguments.of("/?key=" + PLACEHOLDER, "Accept: */*"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("foreign")
  void anyOtherCredentialIsRefused(String uri, String headers) throws Exception {
    assertThat(rig.connectWithTls(MODEL).get(uri, HOST, headers).body())
        .contains("a credential that is not this session's");
    assertThat(rig.reasons()).containsExactly("foreign_credential");
    assertThat(rig.denials.toString()).doesNotContain("another");
    assertThat(MODEL.seen).isEmpty();
  }

  @Test
  void theSecretGoesToNoOtherSiteBehindTheSameAddressAndIntoNoWebSocket() throws Exception {
    Client client = rig.connectWithTls(MODEL);

    assertThat(client.get("/", "Host: other.test", "x-api-key: " + PLACEHOLDER).status())
        .isEqualTo(403);
    assertThat(client.get("/", HOST, "Connection: Upgrade", "Upgrade: websocket").status())
        .isEqualTo(426);
    assertThat(rig.connect().tunnel(MODEL.name()).write("\1\2\3").rest()).isEmpty();
    assertThat(rig.reasons()).containsExactly("host_mismatch", "unknown_protocol");
    assertThat(MODEL.seen).isEmpty();
  }

  @Test
  void aReplyThatRepeatsTheSecretIsMaskedAlsoIfItIsCompressed() throws Exception {
    MODEL.answer =
        request -> {
          String echo = KEY + " " + request.getHeader("Authorization");
          request
              .response()
              .setStatusMessage(echo)
              .putHeader("Location", "/?" + URLEncoder.encode(KEY, UTF_8))
              .putHeader("Content-Encoding", request.path().substring(1))
              .end(Buffer.buffer(gzip(echo)));
        };
    String login = "Authorization: " + basic("me:" + PLACEHOLDER);

    Client.Reply reply = rig.connectWithTls(MODEL).get("/gzip", HOST, login);

    assertThat(reply.body()).matches("\\*{24} Basic \\*{36}");
    assertThat(reply.head()).startsWith("HTTP/1.1 200 ****").doesNotContain("0123456789");
    assertThat(rig.connectWithTls(MODEL).get("/lzma", HOST, login).status()).isEqualTo(502);
  }

  @Test
  void aStreamIsPassedOnPieceByPieceAndCounted() throws Exception {
    CompletableFuture<HttpServerResponse> stream = new CompletableFuture<>();
    MODEL.answer =
        request ->
            request
                .response()
                .setChunked(true)
                .write("one " + KEY.substring(0, 5))
                .onSuccess(sent -> stream.complete(request.response()));
    Client client =
        rig.connectWithTls(MODEL)
            .send("POST /v1/messages?beta", HOST, "Content-Length: 2")
            .write("{}");

    assertThat(client.head()).startsWith("HTTP/1.1 200");
    assertThat(client.chunk()).isEqualTo("one ");
    stream.join().end(KEY.substring(5) + " sk");
    assertThat(client.chunk() + client.chunk()).isEqualTo("*".repeat(24) + " sk");
    assertThat(String.join("", rig.calls))
        .isEqualTo("/v1/messages sent 2 got 200 one " + KEY + " sk end");
  }

  @Test
  void whenOneSideLeavesAStreamTheOtherLosesItToo() throws Exception {
    CompletableFuture<Void> left = new CompletableFuture<>();
    MODEL.answer =
        request -> request.response().closeHandler(left::complete).setChunked(true).write("one");
    try (Client client = rig.connectWithTls(MODEL)) {
      client.send("POST /", HOST, "Content-Length: 0").head();
      client.chunk();
    }
    assertThat(left).succeedsWithin(Duration.ofSeconds(30));
    await().untilAsserted(() -> assertThat(rig.calls).endsWith("one", " end"));

    MODEL.answer =
        request ->
            request
                .response()
                .setChunked(true)
                .write("one")
                .onSuccess(sent -> request.connection().close());
    assertThatExceptionOfType(EOFException.class)
        .isThrownBy(() -> rig.connectWithTls(MODEL).get("/", HOST));
  }

  @Test
  void theGatewayIsReachedOnlyAsTheSession() throws Exception {
    rig.connect().get("http://" + GATEWAY.address());
    rig.connect()
        .tunnel(GATEWAY.address())
        .get("/", "Host: localhost:" + GATEWAY.port, "Authorization: Bearer an-admins");

    assertThat(GATEWAY.seen)
        .hasSize(2)
        .allMatch(
            seen ->
                seen.headers()
                    .getAll("Authorization")
                    .equals(List.of("Bearer the-sessions-token")));
    assertThat(rig.route.loopbackPorts()).containsExactly(MODEL.port, OTHER.port, GATEWAY.port);
  }

  @Test
  void aSecretCrossesTheInternetOnlyOverTls(@TempDir Path directory) throws Exception {
    Site company = ProxyRig.plainSite();
    EgressSettings operator =
        new EgressSettings(
            List.of(),
            List.of(),
            List.of(),
            false,
            new EgressSettings.CompanyProxy(new Destination("127.0.0.1", company.port), null, null),
            List.of(),
            null);
    HeldSecret secret =
        HeldSecret.of("KEY", ProxyRig.hosts("api.example", "api.example:8080"), KEY);
    try (ProxyRig other =
        new ProxyRig(
            directory,
            operator,
            new SessionRules(List.of(), List.of(secret), List.of(), null, List.of()))) {
      assertThat(Stream.of(80, 443, 8080).map(port -> statusOf(other, port)))
          .containsExactly(403, 403, 200);
      assertThat(other.reasons()).containsExactly("unencrypted", "unencrypted");
      assertThat(company.seen).hasSize(1);
    }
  }

  private static int statusOf(ProxyRig through, int port) {
    try {
      return through
          .connect()
          .get("http://api.example:" + port, "x-api-key: " + PLACEHOLDER)
          .status();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] gzip(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
