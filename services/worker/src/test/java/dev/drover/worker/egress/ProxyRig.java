package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.sandbox.ProxyRoute;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A session's real proxy, with a relay to its socket like the one in a sandbox. Every name under
 * .test leads to loopback.
 */
final class ProxyRig implements AutoCloseable, Ownership, ProxyListener {
  static final Vertx VERTX = Vertx.vertx(new VertxOptions().setUseDaemonThread(true));

  /** Signs the sites' certificates, and is in the operator's {@code caFile}. */
  static final CertificateAuthority SITES = new CertificateAuthority();

  final List<String> resolved = new CopyOnWriteArrayList<>();
  final List<NetworkDenied> denials = new CopyOnWriteArrayList<>();
  final Map<Destination, CompletableFuture<HostAnswer>> questions = new ConcurrentHashMap<>();
  final List<String> calls = new CopyOnWriteArrayList<>();
  final AtomicInteger waits = new AtomicInteger();
  final SessionProxy session;
  final ProxyRoute route;

  private final EgressProxy proxy;
  private final NetServer relay;
  private final List<Client> clients = new ArrayList<>();
  private volatile CompletableFuture<Void> sure = CompletableFuture.completedFuture(null);

  ProxyRig(Path directory, EgressSettings operator, SessionRules rules) {
    new TrustedCertificates(List.of(SITES.certificate())).writeTo(directory);
    proxy =
        EgressProxy.start(
            new EgressSettings(
                operator.allow(),
                operator.presets(),
                operator.internal(),
                operator.asks(),
                operator.companyProxy(),
                operator.direct(),
                directory.resolve(ProxyRoute.PEM_FILE)),
            directory.resolve("a directory whose path is much too long for a socket".repeat(2)),
            name -> {
              resolved.add(name);
              return name.endsWith(".test") ? List.of(InetAddress.getLoopbackAddress()) : List.of();
            });
    session = proxy.host(SessionId.random(), this, this);
    route = session.serve(rules).orElseThrow();
    SocketAddress entrance = new SocketDirectory(route.socket().getParent()).entranceAddress();
    NetClient sockets = VERTX.createNetClient();
    relay =
        VERTX
            .createNetServer()
            .connectHandler(
                client -> {
                  client.pause();
                  sockets
                      .connect(entrance)
                      .onFailure(failure -> client.close())
                      .onSuccess(
                          server -> {
                            client.pipeTo(server);
                            server.pipeTo(client);
                          });
                })
            .listen(0, "127.0.0.1")
            .await();
  }

  static List<HostPattern> hosts(String... patterns) {
    return Stream.of(patterns).map(HostPattern::of).toList();
  }

  static Site plainSite() {
    return new Site(VERTX, null);
  }

  static Site secureSite() {
    return new Site(VERTX, SITES.identityFor(new Destination("site.test", 443)));
  }

  Client connect() throws IOException {
    clients.add(new Client(relay.actualPort()));
    return clients.get(clients.size() - 1);
  }

  /** It trusts what a sandbox does. */
  Client connectWithTls(Site site) throws Exception {
    KeyStore trusted =
        KeyStore.getInstance(
            route.trust().resolve(ProxyRoute.PKCS12_FILE).toFile(),
            ProxyRoute.KEY_STORE_PASSWORD.toCharArray());
    List<X509Certificate> certificates = new ArrayList<>();
    for (String alias : Collections.list(trusted.aliases())) {
      certificates.add((X509Certificate) trusted.getCertificate(alias));
    }
    return connect().tunnel(site.name()).startTls("site.test", certificates);
  }

  List<String> reasons() {
    return denials.stream().map(NetworkDenied::reason).toList();
  }

  /** The worker is unsure until the future is completed. */
  CompletableFuture<Void> doubt() {
    sure = new CompletableFuture<>();
    return sure;
  }

  @Override
  public boolean isSure() {
    return sure.isDone();
  }

  @Override
  public CompletableFuture<Void> whenSure() {
    waits.incrementAndGet();
    return sure.copy();
  }

  @Override
  public void onDenied(NetworkDenied denial) {
    denials.add(denial);
  }

  @Override
  public CompletableFuture<HostAnswer> ask(Destination destination) {
    return questions.computeIfAbsent(destination, asked -> new CompletableFuture<>());
  }

  @Override
  public ModelCall onModelCall(String path) {
    calls.add(path);
    return new ModelCall() {
      @Override
      public void onSent(int bytes) {
        calls.add(" sent " + bytes);
      }

      @Override
      public void onReply(int status, String contentType) {
        calls.add(" got " + status + " ");
      }

      @Override
      public void onReceived(byte[] bytes) {
        calls.add(new String(bytes, UTF_8));
      }

      @Override
      public void onEnd() {
        calls.add(" end");
      }
    };
  }

  @Override
  public void close() throws IOException {
    for (Client client : clients) {
      client.close();
    }
    relay.close().await();
    proxy.close();
  }
}
