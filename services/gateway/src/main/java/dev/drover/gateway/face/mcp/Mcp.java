package dev.drover.gateway.face.mcp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Answers MCP's JSON-RPC messages, each in the revision that its client speaks. */
public final class Mcp {
  /** In a call's {@code _meta}: where the client works, if the workers share its files. */
  public static final String DIRECTORY = "dev.drover/directory";

  private static final String SERVER_KEY = "io.modelcontextprotocol/serverInfo";
  private static final Map<String, Object> CAPABILITIES = Map.of("tools", Map.of());

  /** The tools are the same for every caller, and change only with an upgrade. */
  private static final Duration CACHE_TIME = Duration.ofMinutes(5);

  private static final JsonNode DECLARED = declared();

  /** A JSON-RPC response. Its HTTP status is known at once, while a tool may take long. */
  public record Answer(int status, Future<ObjectNode> body) {}

  private final Map<String, String> serverInfo;
  private final BiFunction<Call, @Nullable String, Tools> toolsFor;

  public Mcp(
      String version,
      Vertx vertx,
      OperationRunner runner,
      SessionLookup sessions,
      FleetDirectory fleet,
      Blobs blobs) {
    this.serverInfo = Map.of("name", "drover", "version", version);
    this.toolsFor =
        (call, directory) -> new Tools(vertx, runner, sessions, fleet, blobs, call, directory);
  }

  /**
   * Empty for a notification or a response, neither of which changes anything here. Throws if the
   * message is not JSON-RPC.
   */
  public Optional<Answer> answer(ObjectNode message, MultiMap headers, Call call) {
    JsonNode id = message.path("id");
    JsonNode method = message.path("method");
    boolean isResponse = method.isMissingNode() && (message.has("result") || message.has("error"));
    if (!message.path("jsonrpc").asText().equals("2.0") || !(isResponse || method.isTextual())) {
      throw Problem.invalid("An MCP message has 'jsonrpc': '2.0', and a 'method'.");
    }
    boolean isRequest = !isResponse && !id.isMissingNode();
    if (isRequest && !id.isTextual() && !id.isIntegralNumber()) {
      throw Problem.invalid("A request's 'id' is a string or an integer.");
    }
    ObjectNode response = Json.object().put("jsonrpc", "2.0");
    try {
      if (!isRequest) {
        Negotiation.revisionIn(headers);
        return Optional.empty();
      }
      response.set("id", id);
      Revision revision = Negotiation.revisionOf(message, headers);
      Future<ObjectNode> result =
          revision.hasHandshake()
              ? resultWithHandshake(revision, method.asText(), message.path("params"), call)
              : result(revision, method.asText(), message.path("params"), call).map(this::complete);
      return Optional.of(new Answer(200, result.map(value -> response.set("result", value))));
    } catch (McpError e) {
      return Optional.of(
          new Answer(e.status, Future.succeededFuture(response.set("error", e.json))));
    }
  }

  private Future<ObjectNode> result(Revision revision, String method, JsonNode params, Call call) {
    return switch (method) {
      case "server/discover" ->
          Future.succeededFuture(
              cacheable(introduction().set("supportedVersions", Json.tree(Revision.dates()))));
      case "tools/list" -> Future.succeededFuture(cacheable(toolList()));
      case "tools/call" -> callTool(params, call);
      default -> throw McpError.noSuchMethod(method, revision);
    };
  }

  private Future<ObjectNode> resultWithHandshake(
      Revision revision, String method, JsonNode params, Call call) {
    return switch (method) {
      case "initialize" ->
          Future.succeededFuture(
              introduction()
                  .put("protocolVersion", revision.date)
                  .set("serverInfo", Json.tree(serverInfo)));
      case "ping" -> Future.succeededFuture(Json.object());
      case "tools/list" -> Future.succeededFuture(toolList());
      case "tools/call" -> callTool(params, call);
      default -> throw McpError.noSuchMethod(method, revision);
    };
  }

  private static ObjectNode introduction() {
    return Json.object()
        .put("instructions", DECLARED.path("instructions").asText())
        .set("capabilities", Json.tree(CAPABILITIES));
  }

  private static ObjectNode toolList() {
    return Json.object().set("tools", DECLARED.path("tools"));
  }

  private static ObjectNode cacheable(ObjectNode result) {
    return result.put("ttlMs", CACHE_TIME.toMillis()).put("cacheScope", "public");
  }

  /** With no handshake, each result says who gave it, and that it needs no further input. */
  private ObjectNode complete(ObjectNode result) {
    return result
        .put("resultType", "complete")
        .set("_meta", Json.tree(Map.of(SERVER_KEY, serverInfo)));
  }

  /** A refusal is the tool's result, so that the model reads it and can put its call right. */
  private Future<ObjectNode> callTool(JsonNode params, Call call) {
    String name = params.path("name").asText();
    JsonNode arguments = params.hasNonNull("arguments") ? params.get("arguments") : Json.object();
    Tools tools = toolsFor.apply(call, params.path("_meta").path(DIRECTORY).textValue());
    Tools.Tool tool = tools.byName().get(name);
    if (tool == null) {
      throw McpError.invalidParams(
          "There is no tool '" + Text.oneLine(name, 64) + "'. See tools/list.");
    }
    if (!arguments.isObject()) {
      throw McpError.invalidParams("'arguments' must be an object.");
    }
    return Futures.attempt(() -> tool.run((ObjectNode) arguments))
        .otherwise(failure -> ToolResult.refusal(Problem.of(failure)))
        .map(result -> (ObjectNode) Json.tree(result));
  }

  private static JsonNode declared() {
    try (InputStream in = requireNonNull(Mcp.class.getResourceAsStream("tools.json"))) {
      return Json.parseObject(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
