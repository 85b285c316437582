package dev.drover.worker.egress;

import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A web server on loopback that records what it is asked. It answers "hello" unless told otherwise.
 */
final class Site {
  record Seen(String uri, MultiMap headers, String body) {}

  final List<Seen> seen = new CopyOnWriteArrayList<>();
  final int port;
  volatile Handler<HttpServerRequest> answer = request -> request.response().end("hello");

  /** It speaks TLS if it is given an identity. */
  Site(Vertx vertx, KeyCertOptions identity) {
    HttpServerOptions options =
        new HttpServerOptions().setSsl(identity != null).setKeyCertOptions(identity);
    port =
        vertx
            .createHttpServer(options)
            .exceptionHandler(ignored -> {})
            .requestHandler(
                request -> {
                  if (request.method().equals(HttpMethod.CONNECT)
                      || request.headers().contains("Upgrade")) {
                    take(request, "");
                  } else {
                    request.body().onSuccess(body -> take(request, body.toString()));
                  }
                })
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  private void take(HttpServerRequest request, String body) {
    seen.add(new Seen(request.uri(), request.headers(), body));
    answer.handle(request);
  }

  /** Its name, which leads to 127.0.0.1. */
  String name() {
    return "site.test:" + port;
  }

  String address() {
    return "127.0.0.1:" + port;
  }
}
