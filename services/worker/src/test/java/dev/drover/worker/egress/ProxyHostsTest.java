package dev.drover.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which hosts a session reaches, on real sockets. */
class ProxyHostsTest {
  private final Site site = ProxyRig.plainSite();
  private final Site secure = ProxyRig.secureSite();
  @TempDir private Path directory;
  private ProxyRig rig;

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }

  private void allow(String... hosts) {
    rig =
        new ProxyRig(directory, EgressSettings.allowing(ProxyRig.hosts(hosts)), SessionRules.NONE);
  }

  private void allowBoth() {
    allow(site.name(), site.address(), secure.name(), secure.address());
  }

  @Test
  void aListedHostIsReachedByUrlAndThroughATunnelWhoseTlsStaysClosed() throws Exception {
    allowBoth();
    Client client = rig.connect();
    client
        .send(
            "POST http://" + site.name() + "/a?b",
            "Host: " + site.name(),
            "Proxy-Connection: x",
            "Transfer-Encoding: chunked")
        .write("2\r\nhi\r\n0\r\n\r\n");
    assertThat(client.reply().body()).isEqualTo("hello");
    assertThat(site.seen.get(0).uri()).isEqualTo("/a?b");
    assertThat(site.seen.get(0).body()).isEqualTo("hi");
    assertThat(site.seen.get(0).headers().names())
        .containsExactlyInAnyOrder("Host", "transfer-encoding");
    assertThat(client.get("https://" + secure.name()).body()).isEqualTo("hello");
    assertThat(client.tunnel(site.name()).get("/", "Host: " + site.name()).body())
        .isEqualTo("hello");

    Client trustsOnlyTheSite =
        rig.connect()
            .tunnel(secure.name())
            .startTls("site.test", List.of(ProxyRig.SITES.certificate()));
    assertThat(trustsOnlyTheSite.get("/", "Host: site.test").body()).isEqualTo("hello");
    assertThat(rig.denials).isEmpty();
  }

  @Test
  void anotherHostIsRefusedInWordsAndItsNameIsNeverResolved() throws Exception {
    allow(site.address());

    Client.Reply plain = rig.connect().get("http://" + site.name() + "/");
    Client.Reply tunnel = rig.connect().send("CONNECT Data.Example.test.:443").reply();

    assertThat(plain.status()).isEqualTo(403);
    assertThat(plain.body())
        .startsWith("Drover refused " + site.name() + ". It is not among the hosts");
    assertThat(tunnel.head())
        .startsWith("HTTP/1.1 403 Drover refused data.example.test:443. It is not among");
    assertThat(rig.denials)
        .extracting(NetworkDenied::host, NetworkDenied::port, NetworkDenied::reason)
        .containsExactly(
            tuple("site.test", site.port, "not_listed"),
            tuple("data.example.test", 443, "not_listed"));
    assertThat(rig.resolved).isEmpty();
    assertThat(site.seen).isEmpty();
  }

  @Test
  void aNameThatLeadsToAPrivateAddressNeedsTheOperatorToListThatAddress() throws Exception {
    rig =
        new ProxyRig(
            directory,
            EgressSettings.allowing(ProxyRig.hosts(secure.name(), site.address())),
            new SessionRules(
                ProxyRig.hosts(site.name(), secure.address()),
                List.of(),
                List.of(),
                null,
                List.of()));

    assertThat(rig.connect().get("https://" + secure.name()).status()).isEqualTo(403);
    assertThat(rig.connect().get("https://" + secure.address()).status()).isEqualTo(403);
    assertThat(rig.reasons()).containsExactly("private_address", "private_address");
    assertThat(secure.seen).isEmpty();
    assertThat(rig.connect().get("http://" + site.name()).status()).isEqualTo(200);
    assertThat(rig.resolved)
        .as("once for each request, so it cannot change after the check")
        .hasSize(2);
  }

  @Test
  void aRequestMayNotNameAnotherHostThanItIsSentTo() throws Exception {
    allowBoth();

    assertThat(rig.connect().get("http://" + site.name(), "Host: other.test").status())
        .isEqualTo(403);
    assertThat(
            rig.connect()
                .tunnel(site.name())
                .get("/", "Host: site.test", "Host: other.test")
                .status())
        .isEqualTo(403);
    assertThat(
            rig.connect()
                .tunnel(site.name())
                .write("\r\n")
                .get("http://other.test/", "Host: site.test")
                .status())
        .isEqualTo(403);
    assertThatIOException()
        .isThrownBy(
            () ->
                rig.connect()
                    .tunnel(secure.name())
                    .startTls("other.test", List.of(ProxyRig.SITES.certificate())));

    assertThat(rig.reasons()).hasSize(4).containsOnly("host_mismatch");
    assertThat(site.seen).isEmpty();
  }

  @Test
  void aRedirectIsNotFollowed() throws Exception {
    allowBoth();
    site.answer =
        request ->
            request
                .response()
                .setStatusCode(302)
                .putHeader("Location", "https://" + secure.name())
                .end();

    assertThat(rig.connect().get("http://" + site.name()).status()).isEqualTo(302);
    assertThat(secure.seen).isEmpty();
  }

  @Test
  void aPersonIsAskedBeforeTheNameIsResolvedAndNeverAboutAPrivateAddress() throws Exception {
    rig =
        new ProxyRig(
            directory,
            new EgressSettings(
                ProxyRig.hosts(site.address()), List.of(), List.of(), true, null, List.of(), null),
            SessionRules.NONE);
    Client allowed = rig.connect().send("GET http://" + site.name());
    Client declined = rig.connect().send("GET http://other.test");
    assertThat(rig.connect().get("https://" + secure.address()).status()).isEqualTo(403);
    await().until(() -> rig.questions.size() == 2);
    assertThat(rig.resolved).isEmpty();

    rig.questions.forEach(
        (destination, answer) ->
            answer.complete(new HostAnswer(destination.port() == site.port, "Use\r\nthe mirror.")));

    assertThat(allowed.reply().body()).isEqualTo("hello");
    assertThat(declined.reply().body())
        .contains("no person has allowed it. The answer was: Use", "the mirror.");
    assertThat(rig.reasons()).containsExactly("private_address", "declined");
  }

  @Test
  void aListedPortCarriesAnyProtocolAlsoOneInWhichTheServerSpeaksFirst() throws Exception {
    int port =
        ProxyRig.VERTX
            .createNetServer()
            .connectHandler(
                socket -> socket.write("220 ready").onSuccess(sent -> socket.pipeTo(socket)))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    allow("127.0.0.1:" + port);
    Client client = rig.connect().tunnel("127.0.0.1:" + port);

    assertThat(client.read(9)).isEqualTo("220 ready");
    assertThat(client.write("SSH-2.0-a").read(9)).isEqualTo("SSH-2.0-a");
  }

  @Test
  void aWebSocketPassesThroughATunnel() throws Exception {
    allowBoth();
    site.answer =
        request ->
            request
                .toWebSocket()
                .onSuccess(
                    socket ->
                        socket.textMessageHandler(text -> socket.writeTextMessage("got " + text)));
    Client client =
        rig.connect()
            .tunnel(site.name())
            .send(
                "GET /",
                "Host: " + site.name(),
                "Connection: Upgrade",
                "Upgrade: websocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==");

    assertThat(client.head()).startsWith("HTTP/1.1 101");
    assertThat(client.write("\u0081\u0082\0\0\0\0hi").read(8)).endsWith("got hi");
  }

  @Test
  void aLargeReplyArrivesWholeThoughTheServerClosesAtOnce() throws Exception {
    allowBoth();
    String large = "0123456789".repeat(2_000_000);
    site.answer = request -> request.response().end(large);
    secure.answer = site.answer;

    for (Client client : List.of(rig.connect().tunnel(site.name()), rig.connectWithTls(secure))) {
      assertThat(client.get("/", "Host: site.test", "Connection: close").body().equals(large))
          .isTrue();
    }
    assertThat(
            rig.connect()
                .write("GET http://" + site.name() + " HTTP/1.0\r\n\r\n")
                .rest()
                .endsWith("\r\n\r\n" + large))
        .isTrue();
  }

  @Test
  void aFailureNamesItsCauseAndIsNoDenial() throws Exception {
    int closed;
    try (ServerSocket socket = new ServerSocket(0)) {
      closed = socket.getLocalPort();
    }
    allow("127.0.0.1:" + closed, "unknown.example", secure.address());

    assertThat(rig.connect().send("CONNECT 127.0.0.1:" + closed).head())
        .startsWith("HTTP/1.1 502")
        .contains("Connection refused");
    assertThat(rig.connect().get("http://unknown.example").body())
        .contains("no address for unknown.example");
    assertThat(rig.connect().get("https://" + secure.address()).body())
        .contains("No subject alternative names matching");
    assertThat(rig.connect().get("/").status()).isEqualTo(400);
    assertThat(rig.connect().get("http://user@" + secure.address()).status()).isEqualTo(400);
    assertThat(rig.denials).isEmpty();
  }

  @Test
  void aSessionHasOnlySoManyConnectionsAndGetsThemBack() throws Exception {
    allowBoth();
    List<Client> open = new ArrayList<>();
    for (int i = 0; i < ProxyServer.MAX_CONNECTIONS; i++) {
      open.add(rig.connect().tunnel(site.name()));
    }
    assertThat(rig.connect().get("http://" + site.name()).body())
        .contains("256 connections at once");

    for (Client client : open) {
      client.close();
    }
    await().until(() -> rig.connect().get("http://" + site.name()).status() == 200);
  }

  @Test
  void whileTheOwnerIsInDoubtRequestsAndOpenTunnelsWait() throws Exception {
    allowBoth();
    Client tunnel = rig.connectWithTls(secure);
    assertThat(tunnel.get("/before", "Host: site.test").status()).isEqualTo(200);
    CompletableFuture<Void> sure = rig.doubt();

    tunnel.send("GET /during", "Host: site.test");
    await().until(() -> rig.waits.get() > 0);
    Client fresh = rig.connect().send("GET http://" + site.name());
    assertThat(secure.seen).hasSize(1);
    sure.complete(null);

    assertThat(tunnel.reply().status()).isEqualTo(200);
    assertThat(fresh.reply().status()).isEqualTo(200);
  }

  @Test
  void aSessionThatIsLostLosesWhatWaitsItsTunnelsAndItsSocket() throws Exception {
    allowBoth();
    Client tunnel = rig.connect().tunnel(site.name());
    CompletableFuture<Void> sure = rig.doubt();
    Client waiting = rig.connect().send("GET http://" + site.name());
    await().until(() -> rig.waits.get() > 0);

    rig.session.close();

    assertThat(tunnel.rest()).isEmpty();
    assertThat(waiting.rest()).doesNotContain("hello");
    await().until(() -> Files.notExists(rig.route.socket().getParent()));
    sure.complete(null);
    assertThat(site.seen).isEmpty();
    assertThat(rig.session.serve(SessionRules.NONE)).isEmpty();
  }

  @Test
  void aCompanysProxyGetsNamesAndItsLoginAndNoRefusedHost() throws Exception {
    Site company = ProxyRig.plainSite();
    Site outside =
        new Site(
            ProxyRig.VERTX, ProxyRig.SITES.identityFor(new Destination("outside.example", 443)));
    NetClient sockets = ProxyRig.VERTX.createNetClient();
    company.answer =
        request -> {
          if (request.method().equals(HttpMethod.CONNECT)) {
            sockets
                .connect(outside.port, "127.0.0.1")
                .onSuccess(
                    server ->
                        request
                            .toNetSocket()
                            .onSuccess(
                                client -> {
                                  client.pipeTo(server);
                                  server.pipeTo(client);
                                }));
          } else {
            request.response().end("by proxy");
          }
        };
    rig =
        new ProxyRig(
            directory,
            new EgressSettings(
                ProxyRig.hosts("outside.example", site.address()),
                List.of(),
                List.of(),
                false,
                new EgressSettings.CompanyProxy(
                    new Destination("127.0.0.1", company.port), "me", "pw"),
                List.of(),
                null),
            SessionRules.NONE);

    assertThat(rig.connect().get("http://outside.example/a", "Host: outside.example").body())
        .isEqualTo("by proxy");
    assertThat(rig.connect().get("https://outside.example/b").body()).isEqualTo("hello");
    assertThat(
            rig.connect()
                .tunnel("outside.example:443")
                .startTls("outside.example", List.of(ProxyRig.SITES.certificate()))
                .get("/c", "Host: outside.example")
                .body())
        .isEqualTo("hello");
    assertThat(rig.connect().get("http://" + site.address()).body())
        .as("a private address is reached directly")
        .isEqualTo("hello");
    assertThat(rig.connect().get("http://other.example").status()).isEqualTo(403);

    assertThat(company.seen)
        .extracting(Site.Seen::uri)
        .containsExactly("http://outside.example/a", "outside.example:443", "outside.example:443");
    assertThat(company.seen)
        .allMatch(seen -> "Basic bWU6cHc=".equals(seen.headers().get("Proxy-Authorization")));
    assertThat(outside.seen)
        .hasSize(2)
        .noneMatch(seen -> seen.headers().contains("Proxy-Authorization"));
  }
}
