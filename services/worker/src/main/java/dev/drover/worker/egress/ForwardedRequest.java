package dev.drover.worker.egress;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.NetSocket;
import java.nio.channels.ClosedChannelException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Passes on one HTTP request that has been admitted, and its reply. Used on the session's context.
 *
 * <p>It uses Vert.x's client directly: {@code vertx-http-proxy} holds a whole reply in memory for
 * an HTTP/1.0 client, and cannot pause a WebSocket while the session's owner is in doubt.
 */
final class ForwardedRequest {
  private static final List<String> HOP_BY_HOP =
      List.of(
          "Connection",
          "Expect",
          "Keep-Alive",
          "Proxy-Authenticate",
          "Proxy-Authorization",
          "Proxy-Connection",
          "TE",
          "Trailer",
          "Transfer-Encoding",
          "Upgrade");

  private final Context context;
  private final Gate gate;
  private final Upstream upstream;
  private final ProxyListener listener;
  private final HttpServerRequest request;
  private final RequestLine line;
  private final Target target;
  private final List<HeldSecret> secrets;
  private final boolean toModel;

  private SecretMask mask = new SecretMask(List.of());
  private ModelCall call = ModelCall.IGNORED;

  /** The request is paused. */
  ForwardedRequest(
      Context context,
      Gate gate,
      Upstream upstream,
      ProxyListener listener,
      HttpServerRequest request,
      RequestLine line,
      Target target) {
    this.context = context;
    this.gate = gate;
    this.upstream = upstream;
    this.listener = listener;
    this.request = request;
    this.line = line;
    this.target = target;
    this.secrets = gate.rules().secretsFor(line.destination());
    this.toModel = gate.rules().isModel(line.destination());
  }

  /** If it fails, the caller answers the client. */
  Future<Void> run() {
    if (!request.headers().getAll("Host").stream()
        .allMatch(host -> RequestLine.names(host, line.destination()))) {
      return Future.failedFuture(Refusal.Reason.HOST_MISMATCH.of(line.destination()));
    }
    if (isWebSocket() && readsReply()) {
      return Future.failedFuture(
          Refusal.withStatus(
              426,
              "Drover passes no WebSocket to " + line.destination() + ". Use plain requests."));
    }
    return secretValues()
        .map(this::headersWith)
        .compose(
            headers ->
                gate.whenOwner()
                    .compose(
                        owner -> upstream.request(target, request.method(), line, readsReply()))
                    .compose(
                        outgoing ->
                            gate.whenOwner()
                                .compose(sure -> send(outgoing, headers))
                                .onFailure(failure -> outgoing.reset())))
        .onComplete(over -> endCall());
  }

  private boolean readsReply() {
    return toModel || !secrets.isEmpty();
  }

  private boolean isWebSocket() {
    return request.method().equals(HttpMethod.GET)
        && "websocket".equalsIgnoreCase(request.getHeader("Upgrade"));
  }

  /** By their placeholders. */
  private Future<Map<String, String>> secretValues() {
    Map<String, String> values = new HashMap<>();
    return Future.all(
            secrets.stream()
                .map(
                    secret ->
                        Future.fromCompletionStage(secret.value().get(), context)
                            .map(value -> values.put(secret.placeholder(), value.strip())))
                .toList())
        .map(values);
  }

  private MultiMap headersWith(Map<String, String> values) {
    MultiMap headers = MultiMap.caseInsensitiveMultiMap().addAll(request.headers());
    HOP_BY_HOP.forEach(headers::remove);
    if (readsReply()) {
      headers.set("Accept-Encoding", "identity");
    }
    if (!values.isEmpty()) {
      CredentialSwap swap = new CredentialSwap(line.destination(), values);
      if (swap.apply(line.uri(), headers) && !line.tls() && !isMeantToBePlain()) {
        throw Refusal.Reason.UNENCRYPTED.of(line.destination());
      }
      mask = new SecretMask(swap.spellings());
    }
    gate.rules()
        .tokenFor(line.destination())
        .ifPresent(token -> headers.set("Authorization", "Bearer " + token));
    return headers;
  }

  /**
   * The agent chooses the scheme, so it could otherwise have a key cross the internet in the clear.
   */
  private boolean isMeantToBePlain() {
    return target.isPrivate()
        || secrets.stream().allMatch(secret -> secret.namesPlainPortOf(line.destination()));
  }

  private Future<Void> send(HttpClientRequest outgoing, MultiMap headers) {
    Promise<Void> over = Promise.promise();
    if (request.response().closed()) {
      return Future.failedFuture(new ClosedChannelException());
    }
    request.response().closeHandler(closed -> over.tryFail(new ClosedChannelException()));
    // It already has the login for a company's proxy, if that is needed.
    outgoing.exceptionHandler(failure -> {}).headers().addAll(headers);
    if (isWebSocket()) {
      return outgoing
          .putHeader("Connection", "Upgrade")
          .putHeader("Upgrade", "websocket")
          .connect()
          .compose(this::upgradeOrReply);
    }
    boolean chunked = request.headers().contains("Transfer-Encoding");
    if (chunked) {
      outgoing.setChunked(true).headers().remove("Content-Length");
    }
    if (toModel && (chunked || headers.contains("Content-Length"))) {
      call = listener.onModelCall(line.path());
    }
    outgoing.response().compose(this::reply).onComplete(done -> over.tryComplete(), over::tryFail);
    // A server may answer and close before it has read the body. The reply then tells what
    // happened.
    Pump.copy(request, outgoing, gate, this::counted)
        .compose(sent -> gate.whenOwner())
        .compose(sure -> outgoing.end());
    return over.future();
  }

  private Future<Void> upgradeOrReply(HttpClientResponse incoming) {
    request.resume();
    if (incoming.statusCode() != 101) {
      return reply(incoming);
    }
    NetSocket server = incoming.netSocket().pause();
    request.response().setStatusCode(101).headers().setAll(incoming.headers());
    return request
        .toNetSocket()
        .compose(client -> Pump.join(client, server, gate))
        .onFailure(failure -> server.close());
  }

  private Future<Void> reply(HttpClientResponse incoming) {
    // With no handler, Vert.x would log the reset of a reply that is given up.
    incoming.exceptionHandler(reset -> {});
    String encoding = incoming.getHeader("Content-Encoding");
    if (!secrets.isEmpty()
        && encoding != null
        && !encoding.equalsIgnoreCase("identity")
        && hasBody(incoming)) {
      return Future.failedFuture(
          Refusal.withStatus(
              502,
              "Drover cannot look for secrets in the reply, as it is compressed in an unknown way."));
    }
    HttpServerResponse response = request.response();
    response
        .setStatusCode(incoming.statusCode())
        .setStatusMessage(mask.mask(incoming.statusMessage()));
    incoming
        .headers()
        .forEach(
            header ->
                response.headers().add(mask.mask(header.getKey()), mask.mask(header.getValue())));
    HOP_BY_HOP.forEach(response.headers()::remove);
    if (hasBody(incoming) && !response.headers().contains("Content-Length")) {
      // The first piece of a stream may be a long time coming.
      response.setChunked(true).writeHead();
    }
    call.onReply(incoming.statusCode(), requireNonNullElse(incoming.getHeader("Content-Type"), ""));
    return Pump.copy(incoming, response, gate, this::inspected)
        .compose(
            whole -> {
              endCall();
              return response.end(mask.rest());
            });
  }

  private boolean hasBody(HttpClientResponse incoming) {
    return !request.method().equals(HttpMethod.HEAD)
        && incoming.statusCode() != 204
        && incoming.statusCode() != 304;
  }

  private Buffer counted(Buffer piece) {
    call.onSent(piece.length());
    return piece;
  }

  private Buffer inspected(Buffer piece) {
    if (call != ModelCall.IGNORED) {
      call.onReceived(piece.getBytes());
    }
    return mask.next(piece);
  }

  private void endCall() {
    call.onEnd();
    call = ModelCall.IGNORED;
  }
}
