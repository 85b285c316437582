package dev.drover.gateway.face.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Problem;
import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.function.Supplier;

/** Gathers an HTTP request's body or query, its path and its key into one JSON object. */
final class Parameters {
  static final String TICKET = "ticket";

  private Parameters() {}

  static Future<ObjectNode> arguments(RoutingContext context, int maxBytes) {
    HttpServerRequest request = context.request();
    Future<ObjectNode> given =
        request.method().equals(HttpMethod.GET)
            ? Future.succeededFuture(query(context.queryParams()))
            : body(request, maxBytes)
                .map(
                    body -> body.length() == 0 ? Json.object() : Json.parseObject(body.getBytes()));
    return given.map(
        arguments -> {
          context.pathParams().forEach(arguments::put);
          String trace = request.getHeader("traceparent");
          if (trace != null && !request.method().equals(HttpMethod.GET)) {
            arguments.put("traceparent", trace);
          }
          String key = request.getHeader("Idempotency-Key");
          return key == null ? arguments : arguments.put("key", key);
        });
  }

  /** An empty value is no value, as a form or a script with an unset variable sends it. */
  private static ObjectNode query(MultiMap parameters) {
    ObjectNode arguments = Json.object();
    for (String name : parameters.names()) {
      List<String> values = parameters.getAll(name).stream().filter(v -> !v.isEmpty()).toList();
      if (!values.isEmpty() && !name.equals(TICKET)) {
        arguments.set(name, Json.tree(values.size() == 1 ? values.get(0) : values));
      }
    }
    return arguments;
  }

  /** Read as JSON whatever its Content-Type, since {@code curl -d} calls it a form. */
  static Future<Buffer> body(HttpServerRequest request, int maxBytes) {
    return body(
        request,
        maxBytes,
        () ->
            ErrorCode.TOO_LARGE.exception(
                "A request takes at most %d bytes. Send less, or raise limits.prompt."
                    .formatted(maxBytes)));
  }

  static Future<Buffer> body(
      HttpServerRequest request, int maxBytes, Supplier<DroverException> tooLarge) {
    Promise<Buffer> whole = Promise.promise();
    Buffer body = Buffer.buffer();
    request.handler(
        chunk -> {
          if (body.length() + chunk.length() > maxBytes) {
            whole.tryFail(tooLarge.get());
          } else if (!whole.future().isComplete()) {
            body.appendBuffer(chunk);
          }
        });
    request.exceptionHandler(broken -> whole.tryFail(Problem.invalid("The request was cut off.")));
    request.endHandler(ignored -> whole.tryComplete(body));
    request.resume();
    return whole.future();
  }
}
