package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.McpServer;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The handshake: initialize, then a new or an earlier thread. */
final class Opening {
  /** An open thread. */
  record Conversation(String thread, String model) {}

  private static final String PROVIDER = "modelProvider";

  private final Driver.Port port;
  private final JsonRpc rpc;
  private final Provider provider;
  private final Mode mode;
  private final Consumer<Conversation> onOpen;

  Opening(
      Driver.Port port, JsonRpc rpc, Provider provider, Mode mode, Consumer<Conversation> onOpen) {
    this.port = port;
    this.rpc = rpc;
    this.provider = provider;
    this.mode = mode;
    this.onOpen = onOpen;
  }

  static ObjectNode greeting() {
    ObjectNode params = Json.object();
    params.putObject("clientInfo").put("name", "drover").put("version", "1");
    // Plan mode, and the questions that it asks, are still behind this.
    params.putObject("capabilities").put("experimentalApi", true);
    return params;
  }

  /** For the process. */
  List<String> arguments() {
    return port.conversation().isPresent() ? provider.asDefault() : List.of();
  }

  void begin() {
    rpc.call(
        "initialize",
        greeting(),
        result -> {
          rpc.notify("initialized", Json.object());
          port.conversation().ifPresentOrElse(thread -> resume(resumption(thread)), this::create);
        },
        this::fail);
  }

  /**
   * Codex takes what is not given here from the thread's file, which a member may have uploaded.
   */
  private ObjectNode resumption(String thread) {
    ObjectNode params = settings().put("threadId", thread).put("excludeTurns", true);
    params
        .put("approvalsReviewer", "user")
        .putArray("runtimeWorkspaceRoots")
        .add(port.directory().toString());
    return params;
  }

  private void resume(ObjectNode params) {
    rpc.call(
        "thread/resume",
        params,
        this::opened,
        error -> {
          if (JsonRpc.explain(error)
              .matches("(?i).*(no rollout found|invalid (thread|session) id).*")) {
            port.forgetConversation();
            create();
          } else if (namesNoProvider(error) && !params.has(PROVIDER)) {
            resumeWithPresentProvider(params);
          } else {
            fail(error);
          }
        });
  }

  /** So it is with an imported thread, until its first turn here. */
  private static boolean namesNoProvider(JsonNode error) {
    return error.at("/data/type").asText().equals("modelProviderNotConfigured")
        && error.path("data").path(PROVIDER).asText().isEmpty();
  }

  /** Not for every resume, as Codex then drops the model that the thread had. */
  private void resumeWithPresentProvider(ObjectNode params) {
    rpc.call(
        "config/read",
        Json.object().put("cwd", port.directory().toString()),
        result ->
            resume(
                params
                    .deepCopy()
                    .put(PROVIDER, result.at("/config/model_provider").asText(Provider.BUILT_IN))),
        this::fail);
  }

  private void create() {
    rpc.call("thread/start", settings(), this::opened, this::fail);
  }

  private void opened(JsonNode result) {
    Conversation open =
        new Conversation(result.at("/thread/id").asText(), result.path("model").asText());
    if (!port.conversation().equals(Optional.of(open.thread()))) {
      port.emit(new ConversationUpdated(open.thread()));
    }
    port.emit(
        new AgentUpdated(
            result.at("/thread/cliVersion").textValue(),
            open.model(),
            mode.toString(),
            List.of(),
            Mode.names(),
            List.of()));
    onOpen.accept(open);
  }

  private ObjectNode settings() {
    ObjectNode params =
        Json.object()
            .put("cwd", port.directory().toString())
            .put("approvalPolicy", mode.approvalPolicy)
            .put("sandbox", mode.sandbox);
    Optional.ofNullable(port.settings().model())
        .or(() -> Optional.ofNullable(provider.model()))
        .ifPresent(model -> params.put("model", model));
    ObjectNode config = params.putObject("config");
    // Otherwise a turn waits for ever for a provider that cannot be reached.
    config.put("features.unbounded_connection_retries", false);
    provider.addTo(config);
    for (McpServer server : port.descriptor().mcpServers()) {
      ObjectNode entry = config.putObject("mcp_servers." + server.name());
      if (server.url() == null) {
        entry
            .put("command", server.command().get(0))
            .<ObjectNode>set("args", Json.tree(server.arguments()))
            .set("env", Json.tree(server.values()));
      } else {
        entry.put("url", server.url()).set("http_headers", Json.tree(server.values()));
      }
    }
    return params;
  }

  private void fail(JsonNode error) {
    port.fail(
        ErrorCode.AGENT_ERROR.exception(
            "Codex could not open its thread: " + JsonRpc.explain(error)));
  }
}
