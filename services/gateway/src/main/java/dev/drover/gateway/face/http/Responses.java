package dev.drover.gateway.face.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Problem;
import dev.drover.model.api.SessionView;
import dev.drover.model.json.Json;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;

/** Writes results and problems. */
final class Responses {
  static final String JSON = "application/json";

  private Responses() {}

  static Future<Void> json(HttpServerResponse response, int status, Object result) {
    if (status == 201 && result instanceof SessionView session) {
      response.putHeader("Location", "/v1/sessions/" + session.id());
    }
    return send(response, status, JSON, line(result));
  }

  /**
   * For a result that may take long. Until it comes, each heartbeat sends a line end, which JSON
   * ignores, so that neither this server nor a proxy takes the connection for dead.
   */
  static Future<Void> patiently(
      RoutingContext context, int status, Duration heartbeat, Future<?> result) {
    HttpServerResponse response = context.response();
    long timer =
        context
            .vertx()
            .setPeriodic(
                heartbeat.toMillis(),
                id -> {
                  if (!response.headWritten()) {
                    head(response, status, JSON).setChunked(true);
                  }
                  response.write("\n");
                });
    context.addEndHandler(ended -> context.vertx().cancelTimer(timer));
    return result
        .andThen(done -> context.vertx().cancelTimer(timer))
        .transform(
            done -> {
              if (!response.headWritten()) {
                return result.compose(value -> json(response, status, value));
              }
              // The status has been sent, so only a broken connection can still tell of a failure.
              return done.succeeded() ? response.end(line(done.result())) : response.reset();
            });
  }

  /** Completes when the response has been sent, or the client has hung up. */
  static Future<Void> ended(RoutingContext context) {
    Promise<Void> ended = Promise.promise();
    context.addEndHandler(over -> ended.tryComplete());
    if (context.response().closed()) {
      ended.tryComplete();
    }
    return ended.future();
  }

  static void problem(HttpServerResponse response, Throwable failure) {
    if (!response.headWritten() && !response.closed()) {
      problem(response, Problem.of(failure));
    }
  }

  static void problem(HttpServerResponse response, Problem problem) {
    if (problem.status() == 401) {
      response.putHeader("WWW-Authenticate", "Bearer");
    } else if (problem.retryAfter() > 0) {
      response.putHeader("Retry-After", String.valueOf(problem.retryAfter()));
    }
    send(response, problem.status(), "application/problem+json", line(bodyOf(problem)));
  }

  static ObjectNode bodyOf(Problem problem) {
    return Json.object()
        .put("title", HttpResponseStatus.valueOf(problem.status()).reasonPhrase())
        .put("status", problem.status())
        .put("code", problem.code())
        .put("detail", problem.detail());
  }

  static Future<Void> send(HttpServerResponse response, int status, String type, Buffer body) {
    return head(response, status, type).end(body);
  }

  static HttpServerResponse head(HttpServerResponse response, int status, String type) {
    return response
        .setStatusCode(status)
        .putHeader("Content-Type", type)
        .putHeader("Cache-Control", "no-store")
        .putHeader("X-Content-Type-Options", "nosniff");
  }

  static Buffer line(Object value) {
    return Buffer.buffer(Json.bytes(value)).appendString("\n");
  }
}
