package dev.drover.gateway.face.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.face.mcp.Mcp;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * MCP's streamable HTTP, with no session: a POST holds one message, and gets its answer as JSON.
 */
public final class McpRoute {
  /** The Java client, and so {@code drover mcp}, waits twice as long for an answer to begin. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(15);

  private final Supplier<Mcp> mcp;
  private final int maxBytes;
  private final Duration heartbeat;

  public McpRoute(Supplier<Mcp> mcp, int maxBytes, Duration heartbeat) {
    this.mcp = mcp;
    this.maxBytes = maxBytes;
    this.heartbeat = Collections.min(List.of(heartbeat, LONGEST_SILENCE));
  }

  public Future<Void> serve(RoutingContext context, Caller caller) {
    return Parameters.body(context.request(), maxBytes)
        .compose(body -> answer(context, Json.parseObject(body.getBytes()), caller));
  }

  private Future<Void> answer(RoutingContext context, ObjectNode message, Caller caller) {
    HttpServerRequest request = context.request();
    // MCP has its own place for the trace context, which also passes through stdio.
    JsonNode trace = message.at("/params/_meta/traceparent");
    Call call =
        new Call(
            caller,
            request.getHeader("Idempotency-Key"),
            trace.isTextual() ? trace.asText() : request.getHeader("traceparent"),
            Responses.ended(context));
    return mcp.get()
        .answer(message, request.headers(), call)
        .map(answer -> Responses.patiently(context, answer.status(), heartbeat, answer.body()))
        .orElseGet(() -> context.response().setStatusCode(202).end());
  }
}
