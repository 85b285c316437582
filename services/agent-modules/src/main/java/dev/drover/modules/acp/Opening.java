package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.McpServer;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The handshake: initialize, then a new or an earlier session, then its model and mode. */
final class Opening {
  static final int AUTH_REQUIRED = -32000;
  private static final int VERSION = 1;

  /** No such method, invalid parameters, and no such resource. */
  private static final Set<Integer> GONE_CODES = Set.of(-32601, -32602, -32002);

  private static final Pattern GONE_WORDS =
      Pattern.compile(
          "(?i)(session|conversation|thread).{0,80}(not found|does not exist)"
              + "|(unknown|invalid|no such|no previous|no) (session|conversation|thread)");
  private static final Pattern KEY_METHOD = Pattern.compile("(?i).*api[-_]?key");

  /** A conversation that never loads must not block its session for good. */
  private static final int MAX_LOADS = 3;

  private final Driver.Port port;
  private final JsonRpc rpc;
  private final Runnable onOpen;
  private final Consumer<Failure> onPostponed;
  private final Choices choices;
  private JsonNode agent = MissingNode.getInstance();
  private String session = "";
  private boolean begun;
  private boolean resumed;
  private boolean authenticated;
  private boolean opensNewSessions;
  private int failedLoads;

  /** {@code onPostponed} hears of a failure after which {@link #begin} tries again. */
  Opening(Driver.Port port, JsonRpc rpc, Runnable onOpen, Consumer<Failure> onPostponed) {
    this.onPostponed = onPostponed;
    this.port = port;
    this.rpc = rpc;
    this.onOpen = onOpen;
    this.choices = new Choices(port, rpc);
  }

  static ObjectNode greeting() {
    ObjectNode params = Json.object().put("protocolVersion", VERSION);
    ObjectNode capabilities = params.putObject("clientCapabilities");
    List.of("/elicitation/form", "/elicitation/url", "/session/compaction", "/session/notices")
        .forEach(capabilities::withObject);
    params.putObject("clientInfo").put("name", "drover").put("version", "1");
    return params;
  }

  static void checkVersion(JsonNode agent) {
    if (agent.path("protocolVersion").asInt() != VERSION) {
      throw ErrorCode.AGENT_ERROR.exception(
          "The agent speaks ACP version %s, and Drover version 1. Use another release of it."
              .formatted(agent.path("protocolVersion")));
    }
  }

  /** Does nothing while an earlier call is at work. */
  void begin() {
    if (begun) {
      return;
    }
    begun = true;
    if (agent.isMissingNode()) {
      rpc.call("initialize", greeting(), this::initialized, this::fail);
    } else {
      open();
    }
  }

  /** Fresh parameters that name the session. */
  ObjectNode params() {
    return Json.object().put("sessionId", session);
  }

  Choices choices() {
    return choices;
  }

  Set<Quirk> quirks() {
    return Quirk.of(agent.at("/agentInfo/name").asText());
  }

  boolean wasResumed() {
    return resumed;
  }

  boolean takesImages() {
    return can("promptCapabilities/image");
  }

  private void initialized(JsonNode result) {
    agent = result;
    checkVersion(result);
    open();
  }

  private void open() {
    Optional<String> earlier = port.conversation();
    if (earlier.isPresent() && (can("loadSession") || can("sessionCapabilities/resume"))) {
      load(earlier.get());
    } else {
      create();
    }
  }

  private void load(String id) {
    rpc.call(
        // Resuming is loading without the replay.
        can("sessionCapabilities/resume") ? "session/resume" : "session/load",
        place().put("sessionId", id),
        state -> {
          resumed = true;
          configure(id, state);
        },
        error -> notLoaded(id, error));
  }

  /** Agents have no common error for an unknown id. It is kept until a new session opens. */
  private void notLoaded(String id, JsonNode error) {
    int code = error.path("code").asInt();
    if (GONE_CODES.contains(code) || GONE_WORDS.matcher(JsonRpc.explain(error)).find()) {
      create();
    } else if (code == AUTH_REQUIRED) {
      authenticate(error, () -> load(id));
    } else if (quirks().contains(Quirk.VAGUE_LOAD_ERRORS)) {
      rpc.call(
          "session/list",
          Json.object(),
          list -> {
            if (list.hasNonNull("nextCursor") || list.findValuesAsText("sessionId").contains(id)) {
              postpone(error);
            } else {
              create();
            }
          },
          unlisted -> postpone(error));
    } else {
      postpone(error);
    }
  }

  /** A limit or an outage says nothing of the conversation, so it does not count. */
  private void postpone(JsonNode error) {
    Failure cause = Failures.ofError(error);
    if (!cause.isTemporary() && ++failedLoads == MAX_LOADS) {
      create();
      return;
    }
    begun = false;
    onPostponed.accept(
        new Failure(
            "agent_error",
            "The agent could not load its conversation (%s). Send the prompt again. If that keeps failing, it starts a new one."
                .formatted(cause.message()),
            cause.kind(),
            cause.retryAt()));
  }

  /** Tries once, and only a method that takes a key from the environment: others need a person. */
  private void authenticate(JsonNode error, Runnable again) {
    Optional<String> method =
        agent
            .path("authMethods")
            .valueStream()
            .filter(Opening::takesAKey)
            .map(offered -> offered.path("id").asText())
            .findFirst();
    if (authenticated || method.isEmpty()) {
      fail(error);
    } else if (quirks().contains(Quirk.AUTHENTICATE_SIGNS_OUT) && !opensNewSessions) {
      // With a key and no chosen method, it opens new sessions and refuses to load one. Only then
      // is there no sign-in to lose.
      rpc.call(
          "session/new",
          place(),
          state -> {
            opensNewSessions = true;
            again.run();
          },
          this::fail);
    } else {
      authenticated = true;
      rpc.call(
          "authenticate",
          Json.object().put("methodId", method.get()),
          result -> again.run(),
          refused -> fail(error));
    }
  }

  private static boolean takesAKey(JsonNode method) {
    String type = method.path("type").asText(method.at("/_meta/type").asText("agent"));
    return type.equals("env_var")
        || (type.equals("agent") && KEY_METHOD.matcher(method.path("id").asText()).matches());
  }

  private void create() {
    rpc.call(
        "session/new",
        place(),
        state -> {
          if (!state.path("sessionId").isTextual()) {
            throw ErrorCode.AGENT_ERROR.exception(
                "The agent opened a session with no id. Check that it speaks ACP.");
          }
          port.conversation().ifPresent(lost -> port.forgetConversation());
          port.emit(new ConversationUpdated(state.path("sessionId").asText()));
          configure(state.path("sessionId").asText(), state);
        },
        error -> {
          if (error.path("code").asInt() == AUTH_REQUIRED
              && !quirks().contains(Quirk.AUTHENTICATE_SIGNS_OUT)) {
            authenticate(error, this::create);
          } else {
            fail(error);
          }
        });
  }

  private void configure(String id, JsonNode state) {
    session = id;
    // goose lists how each of its extensions started, and its MCP servers are among them.
    state
        .at("/_meta/extensionResults")
        .valueStream()
        .filter(result -> !result.path("success").asBoolean(true))
        .forEach(
            result ->
                port.emit(
                    new McpFailed(result.path("name").asText(), result.path("error").textValue())));
    choices.apply(id, agent.at("/agentInfo/version").textValue(), quirks(), state, onOpen);
  }

  private ObjectNode place() {
    ObjectNode params = Json.object().put("cwd", port.directory().toString());
    ArrayNode servers = params.putArray("mcpServers");
    for (McpServer server : port.descriptor().mcpServers()) {
      ObjectNode entry = Json.object().put("name", server.name());
      ArrayNode values = entry.putArray(server.url() == null ? "env" : "headers");
      server
          .values()
          .forEach((name, value) -> values.addObject().put("name", name).put("value", value));
      if (server.url() == null) {
        servers.add(
            entry
                .put("command", server.command().get(0))
                .set("args", Json.tree(server.arguments())));
      } else if (can("mcpCapabilities/http")) {
        servers.add(entry.put("type", "http").put("url", server.url()));
      } else {
        port.emit(
            Notice.warning(
                "This agent cannot reach an MCP server by URL, so it goes without '"
                    + server.name()
                    + "'."));
      }
    }
    return params;
  }

  /** A capability is {@code true}, or an object of options. */
  private boolean can(String capability) {
    JsonNode value = agent.at("/agentCapabilities/" + capability);
    return value.asBoolean() || value.isObject();
  }

  private void fail(JsonNode error) {
    String said = JsonRpc.explain(error);
    port.fail(
        error.path("code").asInt() == AUTH_REQUIRED
            ? ErrorCode.NOT_SIGNED_IN.exception(
                "The agent is not signed in (%s). %s"
                    .formatted(
                        said, port.descriptor().authentication().adviceFor(port.descriptor().id())))
            : ErrorCode.AGENT_ERROR.exception("The agent could not open a session: " + said));
  }
}
