package dev.drover.worker.egress;

import com.google.common.net.InetAddresses;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.network.Destination;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** The proxies of all sessions on a worker that has {@code sandbox.egress}. Thread-safe. */
public final class EgressProxy implements AutoCloseable {
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(5);

  private final Vertx vertx;
  private final ProxyServer.Shared shared;
  private final SSLContext clientTls;
  private final Path directory;
  private final Map<SessionProxy, CompletableFuture<?>> closing = new ConcurrentHashMap<>();
  private final Map<SessionId, SessionProxy> hosted = new ConcurrentHashMap<>();

  private EgressProxy(
      Vertx vertx, ProxyServer.Shared shared, SSLContext clientTls, Path directory) {
    this.clientTls = clientTls;
    this.vertx = vertx;
    this.shared = shared;
    this.directory = directory;
  }

  /** Blocks. {@code directory} is its own, and no sandbox may show it. */
  public static EgressProxy start(EgressSettings settings, Path directory) {
    return start(settings, directory, Resolver.SYSTEM);
  }

  /** Blocks. Throws a {@link DroverException} if it could not start with these settings. */
  public static void check(EgressSettings settings) {
    TrustedCertificates.load(settings.caFile());
  }

  static EgressProxy start(EgressSettings settings, Path directory, Resolver resolver) {
    deleteSocketsIn(directory);
    TrustedCertificates trusted = TrustedCertificates.load(settings.caFile());
    CertificateAuthority authority = new CertificateAuthority();
    trusted.and(List.of(authority.certificate())).writeTo(trustIn(directory));
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setUseDaemonThread(true)
                .setEventLoopPoolSize(Runtime.getRuntime().availableProcessors())
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    return new EgressProxy(
        vertx,
        new ProxyServer.Shared(settings, authority, trusted.options(), resolver),
        trusted.context(),
        directory);
  }

  /** For a session that runs here. It can be {@linkplain #find found} until it is closed. */
  public SessionProxy host(SessionId session, Ownership ownership, ProxyListener listener) {
    SessionProxy proxy = open(ownership, listener);
    hosted.put(session, proxy);
    proxy.closed().thenRun(() -> hosted.remove(session, proxy));
    return proxy;
  }

  public Optional<SessionProxy> find(SessionId session) {
    return Optional.ofNullable(hosted.get(session));
  }

  /** For work that is no session's, such as a probe. The caller closes it. */
  public SessionProxy open() {
    return open(Ownership.CERTAIN, ProxyListener.NONE);
  }

  /**
   * A second proxy for a session, with rules of its own. The caller closes it. Refusals go to
   * {@code refusals}. A session that runs here hears of them too, and is asked about hosts.
   */
  public SessionProxy openBeside(SessionId session, Consumer<NetworkDenied> refusals) {
    Optional<SessionProxy> first = find(session);
    ProxyListener listener = first.map(SessionProxy::listener).orElse(ProxyListener.NONE);
    return open(
        first.map(SessionProxy::ownership).orElse(Ownership.CERTAIN),
        new ProxyListener() {
          @Override
          public void onDenied(NetworkDenied denial) {
            refusals.accept(denial);
            listener.onDenied(denial);
          }

          @Override
          public CompletableFuture<HostAnswer> ask(Destination destination) {
            return listener.ask(destination);
          }
        });
  }

  /** A client that goes through a proxy on 127.0.0.1, and trusts what the proxy does. */
  public HttpClient clientThrough(int port) {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(ProxySelector.of(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), port)))
        .sslContext(clientTls)
        .build();
  }

  @Override
  public void close() {
    // Vert.x logs an error if it is closed while a session's proxy is still closing.
    CompletableFuture.allOf(closing.values().toArray(CompletableFuture<?>[]::new))
        .thenCompose(closed -> vertx.close().toCompletionStage())
        .completeOnTimeout(null, CLOSE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    deleteSocketsIn(directory);
  }

  private SessionProxy open(Ownership ownership, ProxyListener listener) {
    SessionProxy proxy =
        new SessionProxy(
            vertx,
            shared,
            trustIn(directory),
            SocketDirectory.newIn(socketsIn(directory)),
            ownership,
            listener);
    proxy
        .closed()
        .thenRun(
            () -> {
              CompletableFuture<?> gone = proxy.undeploy();
              closing.put(proxy, gone);
              gone.thenRun(() -> closing.remove(proxy));
            });
    return proxy;
  }

  private static void deleteSocketsIn(Path directory) {
    Disk.children(socketsIn(directory)).forEach(left -> new SocketDirectory(left).delete());
  }

  private static Path socketsIn(Path directory) {
    return directory.resolve("sockets");
  }

  private static Path trustIn(Path directory) {
    return directory.resolve("trust");
  }
}
