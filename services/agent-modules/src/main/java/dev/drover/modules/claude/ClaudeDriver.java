package dev.drover.modules.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.McpServer;
import dev.drover.agent.protocol.Narrator;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.CodingAgents;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows the turns of one Claude Code process, and hands each message to the part it is for. */
final class ClaudeDriver implements Driver {
  static final List<String> PROTOCOL =
      List.of(
          "--print",
          "--input-format=stream-json",
          "--output-format=stream-json",
          "--verbose",
          "--include-partial-messages",
          "--permission-prompt-tool=stdio");

  static final List<String> MODES =
      List.of("default", "plan", "acceptEdits", "dontAsk", "auto", "bypassPermissions");

  static final List<String> LEVELS = List.of("low", "medium", "high", "xhigh", "max");

  private final Port port;
  private final Narrator narrator;
  private final Permissions permissions;
  private final Content content;
  private final Optional<String> resumed;
  private final Meter meter;

  /**
   * The ids of the turn's prompts that no result has answered. A steering prompt may get a result
   * of its own.
   */
  private final Set<String> unanswered = new HashSet<>();

  /** The CLI has said that it has begun on the turn. */
  private boolean running;

  private boolean interrupted;
  private @Nullable AgentUpdated told;
  private int requests;

  ClaudeDriver(Port port) {
    this.port = port;
    this.narrator = new Narrator(port::emit);
    this.permissions = new Permissions(port);
    this.content = new Content(port, narrator, permissions);
    this.resumed = port.conversation();
    this.meter = new Meter(resumed.isPresent());
  }

  /** Values are joined to their flags, so that none can be taken for a flag of its own. */
  @Override
  public List<String> arguments() {
    List<String> arguments = new ArrayList<>(PROTOCOL);
    arguments.add("--permission-mode=" + requireNonNullElse(port.settings().mode(), "default"));
    if (port.settings().model() != null) {
      arguments.add("--model=" + port.settings().model());
    }
    CodingAgents.reasoning(port.settings(), LEVELS)
        .ifPresent(level -> arguments.add("--effort=" + level));
    resumed.ifPresent(id -> arguments.add("--resume=" + id));
    return arguments;
  }

  @Override
  public void prompt(Prompt prompt) {
    if (requests == 0 && !port.descriptor().mcpServers().isEmpty()) {
      // On stdin, where a flag would show their secrets to every user of the machine.
      control(Json.object().put("subtype", "mcp_set_servers").set("servers", mcpServers()));
    }
    interrupted = false;
    narrator.beginTurn();
    send(prompt);
  }

  @Override
  public boolean steer(Prompt prompt) {
    send(prompt);
    return true;
  }

  @Override
  public void answer(InteractionResolved answer) {
    permissions.answer(answer);
  }

  @Override
  public void interrupt() {
    interrupted = true;
    // Any sooner, it could find nothing to interrupt, and the turn would then run to its end.
    if (running) {
      control(Json.object().put("subtype", "interrupt").put("cancel_queued", true));
    }
  }

  @Override
  public void onMessage(ObjectNode message) {
    meter.onCall(message, told == null ? null : told.model()).ifPresent(narrator::estimate);
    boolean understood =
        switch (message.path("type").asText()) {
          case "stream_event" -> content.onStreamEvent(message);
          case "assistant" -> content.onAssistant(message);
          case "user" -> content.onUser(message);
          case "control_request" -> permissions.onRequest(message);
          case "control_cancel_request" -> permissions.onCancel(message);
          case "control_response" -> message.at("/response/subtype").asText().equals("success");
          case "system" -> onSystem(message);
          case "result" -> onResult(message);
          case "command_lifecycle" -> true;
          default -> false;
        };
    if (!understood) {
      port.emit(new Native(message));
    }
  }

  private boolean onSystem(ObjectNode message) {
    switch (message.path("subtype").asText()) {
      case "init" -> onInit(message);
      case "api_retry" ->
          port.emit(
              Notice.warning(
                  "The model's API failed (%s). Retry %d of %d."
                      .formatted(
                          message.path("error").asText("unknown"),
                          message.path("attempt").asInt(),
                          message.path("max_retries").asInt())));
      case "status", "thinking_tokens", "task_progress" -> {
        // Progress that the deltas show better.
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  /** Comes at the start of every turn, also of one that a background task starts. */
  private void onInit(ObjectNode init) {
    List<String> commands =
        init.path("slash_commands").valueStream().map(JsonNode::asText).toList();
    AgentUpdated now =
        new AgentUpdated(
            init.path("claude_code_version").textValue(),
            init.path("model").textValue(),
            init.path("permissionMode").textValue(),
            List.of(),
            MODES,
            commands);
    String conversation = init.path("session_id").textValue();
    if (conversation != null && !port.conversation().equals(Optional.of(conversation))) {
      port.emit(new ConversationUpdated(conversation));
    }
    if (!now.equals(told)) {
      told = now;
      port.emit(now);
    }
    running = !unanswered.isEmpty();
    if (interrupted) {
      interrupt();
    }
  }

  private boolean onResult(ObjectNode result) {
    if (isStaleResume(result)) {
      port.forgetConversation();
      port.startOver();
      return true;
    }
    running = false;
    narrator.endMessage();
    narrator.spend(meter.read(result, told == null ? null : told.model()));
    List<String> answered =
        result.path("user_message_uuids").valueStream().map(JsonNode::asText).toList();
    boolean background = answered.isEmpty() && result.path("origin").isObject();
    if (unanswered.isEmpty() || background) {
      return false;
    }
    answered.forEach(unanswered::remove);
    // An older CLI does not say what it answers.
    if (unanswered.isEmpty() || answered.isEmpty() || interrupted) {
      unanswered.clear();
      narrator.complete(outcome(result));
    }
    return true;
  }

  private void send(Prompt prompt) {
    String id = UUID.randomUUID().toString();
    ObjectNode user = Json.object().put("type", "user").put("uuid", id);
    ArrayNode blocks = user.putObject("message").put("role", "user").putArray("content");
    blocks.addObject().put("type", "text").put("text", prompt.text());
    for (Blob image : prompt.attachments()) {
      blocks
          .addObject()
          .put("type", "image")
          .putObject("source")
          .put("type", "base64")
          .put("media_type", image.contentType())
          .put("data", port.store().base64(image));
    }
    unanswered.add(id);
    port.send(user);
  }

  private void control(ObjectNode request) {
    port.send(
        Json.object()
            .put("type", "control_request")
            .put("request_id", "drover-" + ++requests)
            .set("request", request));
  }

  private ObjectNode mcpServers() {
    ObjectNode servers = Json.object();
    for (McpServer server : port.descriptor().mcpServers()) {
      ObjectNode entry = servers.putObject(server.name());
      if (server.url() == null) {
        entry
            .put("type", "stdio")
            .put("command", server.command().get(0))
            .<ObjectNode>set("args", Json.tree(server.arguments()))
            .set("env", Json.tree(server.values()));
      } else {
        entry
            .put("type", "http")
            .put("url", server.url())
            .set("headers", Json.tree(server.values()));
      }
    }
    return servers;
  }

  private boolean isStaleResume(ObjectNode result) {
    return resumed.isPresent()
        && told == null
        && (result.path("startup_failure_reason").asText().equals("resume_target_not_found")
            || result.path("errors").path(0).asText().startsWith("No conversation found"));
  }

  /** A failed API call has the subtype "success", and an interrupt has is_error. */
  private TurnCompleted outcome(ObjectNode result) {
    String reason = result.path("terminal_reason").asText("");
    String text = result.path("result").asText("");
    if (reason.startsWith("aborted")) {
      return TurnCompleted.interrupted();
    }
    if (!result.path("is_error").asBoolean()
        && !result.path("subtype").asText().startsWith("error")) {
      return TurnCompleted.succeeded(text);
    }
    if (result.path("api_error").asText().equals("no_credential")) {
      return TurnCompleted.failed(
          "not_signed_in",
          "Claude Code is not signed in. "
              + port.descriptor().authentication().adviceFor(port.descriptor().id()));
    }
    return TurnCompleted.failed(
        reason.equals("api_error") ? "api_error" : "agent_error",
        text.isEmpty()
            ? result.path("errors").path(0).asText("Claude Code gave no reason.")
            : text);
  }
}
