package dev.drover.worker.egress;

import dev.drover.platform.config.EgressSettings;
import dev.drover.platform.network.Destination;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import java.net.InetAddress;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One session's connections to the hosts that it may reach. Made and used on the session's context,
 * with which they close.
 */
final class Upstream {
  private static final int CONNECT_MILLIS = 20_000;

  private final NetClient sockets;
  private final HttpClient verbatim;

  /** For replies that the proxy must read, from a host that compresses them though asked not to. */
  private final HttpClient decompressing;

  private final @Nullable ProxyOptions companyProxy;

  Upstream(Vertx vertx, EgressSettings.@Nullable CompanyProxy company, TrustOptions trust) {
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout(CONNECT_MILLIS)
            .setTrustOptions(trust)
            .setMaxHeaderSize(ProxyServer.MAX_HEADER_BYTES)
            .setMaxChunkSize(ProxyServer.MAX_PIECE_BYTES);
    PoolOptions pool =
        new PoolOptions()
            .setHttp1MaxSize(ProxyServer.MAX_CONNECTIONS)
            .setMaxWaitQueueSize(ProxyServer.MAX_CONNECTIONS);
    this.sockets = vertx.createNetClient(new NetClientOptions().setConnectTimeout(CONNECT_MILLIS));
    this.verbatim = vertx.createHttpClient(options, pool);
    this.decompressing =
        vertx.createHttpClient(
            new HttpClientOptions(options).setDecompressionSupported(true), pool);
    this.companyProxy =
        company == null
            ? null
            : new ProxyOptions()
                .setHost(company.address().host())
                .setPort(company.address().port())
                .setUsername(company.user())
                .setPassword(company.password());
  }

  /** The socket is paused. */
  Future<NetSocket> connect(Target target) {
    return firstThatAnswers(
        target,
        (server, through) ->
            sockets
                .connect(new ConnectOptions().setRemoteAddress(server).setProxyOptions(through))
                .map(NetSocket::pause));
  }

  /** The socket is paused. */
  Future<NetSocket> connectLocally(SocketAddress server) {
    return sockets.connect(server).map(NetSocket::pause);
  }

  /** Redirects are not followed: the client asks again, and that request is judged anew. */
  Future<HttpClientRequest> request(
      Target target, HttpMethod method, RequestLine line, boolean decompresses) {
    return firstThatAnswers(
        target,
        (server, through) ->
            (decompresses ? decompressing : verbatim)
                .request(
                    new RequestOptions()
                        .setServer(server)
                        .setProxyOptions(through)
                        .setHost(target.destination().host())
                        .setPort(target.destination().port())
                        .setSsl(line.tls())
                        .setMethod(method)
                        .setURI(line.uri())));
  }

  private <T> Future<T> firstThatAnswers(
      Target target, BiFunction<SocketAddress, @Nullable ProxyOptions, Future<T>> open) {
    Destination destination = target.destination();
    if (target.addresses().isEmpty()) {
      return open.apply(
          SocketAddress.inetSocketAddress(destination.port(), destination.host()), companyProxy);
    }
    Future<T> opened = Future.failedFuture("No address has been tried");
    for (InetAddress address : target.addresses()) {
      SocketAddress server =
          SocketAddress.inetSocketAddress(destination.port(), address.getHostAddress());
      opened = opened.recover(earlier -> open.apply(server, null));
    }
    return opened;
  }
}
