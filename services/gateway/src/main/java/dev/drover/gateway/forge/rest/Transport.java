package dev.drover.gateway.forge.rest;

import dev.drover.gateway.forge.ForgeException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Makes one exchange, and follows no redirect. It uses the JDK's client, which has the process's
 * trusted certificates and its proxy.
 */
final class Transport {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration PATIENCE_FOR_A_LOG = Duration.ofMinutes(2);
  private static final int MAX_BODY = 16 << 20;

  private final Context context;
  private final HttpClient http;

  /** By the id of the timer that ends each. */
  private final Map<Long, CompletableFuture<?>> underWay = new ConcurrentHashMap<>();

  private volatile boolean closed;

  Transport(Context context) {
    this.context = context;
    this.http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  }

  Future<Answer> send(HttpRequest request) {
    return exchange(request, PATIENCE, () -> BoundedBody.whole(MAX_BODY));
  }

  /** Keeps only the last bytes of the answer. */
  Future<Answer> sendForLog(HttpRequest request, int bytes) {
    return exchange(request, PATIENCE_FOR_A_LOG, () -> BoundedBody.end(bytes));
  }

  /** For work that is too long for the event loop. */
  <T> Future<T> compute(Callable<T> work) {
    return context.executeBlocking(work, false);
  }

  void close() {
    closed = true;
    underWay.values().forEach(exchange -> exchange.cancel(true));
  }

  private Future<Answer> exchange(
      HttpRequest request, Duration patience, Supplier<BoundedBody> body) {
    if (closed) {
      return Future.failedFuture(stopping());
    }
    CompletableFuture<HttpResponse<byte[]>> exchange = http.sendAsync(request, head -> body.get());
    // The client's own timeout ends at the headers, and a body may never end.
    long timer = context.owner().setTimer(patience.toMillis(), id -> exchange.cancel(true));
    underWay.put(timer, exchange);
    return Future.fromCompletionStage(
            exchange.thenApplyAsync(got -> Answer.of(got.statusCode(), got.headers(), got.body())),
            context)
        .andThen(
            done -> {
              context.owner().cancelTimer(timer);
              underWay.remove(timer);
            })
        .recover(
            failure ->
                Future.failedFuture(
                    closed ? stopping() : explain(failure, request.uri().getHost(), patience)));
  }

  private static ForgeException stopping() {
    return ForgeException.unavailable("The gateway is stopping.", null);
  }

  /** Goes by the failure's class alone, since its message may quote a signed URL. */
  private static ForgeException explain(Throwable failure, String host, Duration patience) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    for (Throwable cause : causes) {
      if (cause instanceof ForgeException known) {
        return known;
      }
    }
    Predicate<Class<?>> has = type -> causes.stream().anyMatch(type::isInstance);
    String message;
    if (has.test(CancellationException.class)) {
      message = "%s did not answer within %d s.".formatted(host, patience.toSeconds());
    } else if (has.test(UnresolvedAddressException.class)) {
      message = "The gateway knows no host %s.".formatted(host);
    } else if (has.test(SSLException.class)) {
      message =
          "TLS with %s failed. Check its certificate, or name its authority in the gateway's DROVER_CA."
              .formatted(host);
    } else if (has.test(ConnectException.class)) {
      message = "The gateway cannot connect to %s.".formatted(host);
    } else {
      message = "The connection to %s broke.".formatted(host);
    }
    return ForgeException.unavailable(message, null);
  }
}
