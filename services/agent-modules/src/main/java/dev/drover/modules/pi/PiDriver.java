package dev.drover.modules.pi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.internal.UsageReports;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Recent;
import dev.drover.agent.protocol.Returned;
import dev.drover.agent.protocol.Snapshots;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.ProviderErrors;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows the turns of one pi process. A turn ends when pi has settled, after any retries. */
final class PiDriver implements Driver {
  static final List<String> LEVELS =
      List.of("off", "minimal", "low", "medium", "high", "xhigh", "max");

  private static final Set<String> DIALOGS = Set.of("select", "confirm", "input", "editor");

  /** A line of the warning with which pi lists its MCP servers' problems. */
  private static final Pattern MCP_PROBLEM =
      Pattern.compile("(?m)^  (.+?): (?:failed: (.*)|(needs sign-in))$");

  private final Port port;
  private final Narrator narrator;
  private final Recent<Snapshots> outputs = new Recent<>();
  private final String conversation;
  private final Recent<Boolean> failedServers = new Recent<>();
  private @Nullable String model;
  private @Nullable Long window;
  private @Nullable ContextUsage context;
  private boolean begun;
  private boolean working;
  private boolean interrupted;
  private int unanswered;
  private TurnCompleted outcome = TurnCompleted.succeeded("");

  PiDriver(Port port) {
    this.port = port;
    this.narrator = new Narrator(port::emit);
    this.conversation = port.conversation().orElseGet(() -> UUID.randomUUID().toString());
  }

  /** With {@code --session}, pi would ask a question about an id from another directory. */
  @Override
  public List<String> arguments() {
    List<String> arguments = new ArrayList<>(List.of("--session-id", conversation));
    String chosen = port.settings().model();
    if (chosen != null) {
      arguments.addAll(List.of("--model", chosen));
    }
    CodingAgents.reasoning(port.settings(), LEVELS)
        .ifPresent(level -> arguments.addAll(List.of("--thinking", level)));
    return arguments;
  }

  @Override
  public void prompt(Prompt prompt) {
    if (!begun) {
      begun = true;
      port.send(Json.object().put("type", "get_state"));
    }
    interrupted = false;
    outcome = TurnCompleted.succeeded("");
    narrator.beginTurn();
    send(prompt);
  }

  @Override
  public boolean steer(Prompt prompt) {
    if (working) {
      send(prompt);
    }
    return working;
  }

  @Override
  public void interrupt() {
    interrupted = true;
    if (working) {
      port.send(Json.object().put("type", "clear_queue"));
      port.send(Json.object().put("type", "abort"));
    }
  }

  @Override
  public void onMessage(ObjectNode message) {
    if (!understand(message)) {
      port.emit(new Native(message));
    }
  }

  /** If pi has settled by the time that a steering prompt arrives, it starts another run. */
  private void send(Prompt prompt) {
    ObjectNode command =
        Json.object()
            .put("type", "prompt")
            .put("message", prompt.text())
            .put("streamingBehavior", "steer");
    ArrayNode images = command.putArray("images");
    prompt
        .attachments()
        .forEach(
            image ->
                images
                    .addObject()
                    .put("type", "image")
                    .put("mimeType", image.contentType())
                    .put("data", port.store().base64(image)));
    unanswered++;
    port.send(command);
  }

  private boolean understand(ObjectNode message) {
    String call = message.path("toolCallId").asText();
    switch (message.path("type").asText()) {
      case "response" -> onResponse(message);
      case "message_update" -> onDelta(message.path("assistantMessageEvent"));
      case "message_end" -> onMessageEnd(message.path("message"));
      case "tool_execution_start" ->
          port.emit(toolStarted(call, message.path("toolName").asText(), message.path("args")));
      case "tool_execution_update" -> print(call, message.at("/partialResult/content"));
      case "tool_execution_end" -> {
        print(call, message.at("/result/content"));
        outputs.remove(call);
        new Returned(port).takeAll(message.at("/result/content"), call);
        port.emit(
            new ToolCompleted(call, message.path("isError").asBoolean() ? "failed" : "succeeded"));
      }
      case "auto_retry_start" ->
          port.emit(
              Notice.warning(
                  "The model's API failed (%s). Retrying."
                      .formatted(message.path("errorMessage").asText())));
      case "compaction_end" -> onCompaction(message);
      case "agent_start" -> {
        working = true;
        if (interrupted) {
          interrupt();
        }
      }
      case "agent_settled" -> {
        working = false;
        outcome = message.path("aborted").asBoolean() ? TurnCompleted.interrupted() : outcome;
        endIfDone();
      }
      case "extension_ui_request" -> {
        if (message.path("method").asText().equals("notify")) {
          onNotify(message.path("notifyType").asText(), message.path("message").asText());
          return true;
        }
        if (DIALOGS.contains(message.path("method").asText())) {
          // Left unanswered, an extension's dialog would hang the turn.
          port.send(
              Json.object()
                  .put("type", "extension_ui_response")
                  .put("cancelled", true)
                  .set("id", message.get("id")));
        }
        return false;
      }
      case "agent_end",
          "turn_start",
          "turn_end",
          "message_start",
          "queue_update",
          "compaction_start" -> {
        // These repeat what the others say.
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private void onResponse(JsonNode response) {
    JsonNode data = response.path("data");
    if (response.path("command").asText().equals("get_state")) {
      long size = data.at("/model/contextWindow").asLong();
      window = size > 0 ? size : null;
      if (port.conversation().isPresent() && data.path("messageCount").asInt() == 0) {
        port.forgetConversation();
      }
      if (port.conversation().isEmpty()) {
        port.emit(new ConversationUpdated(conversation));
      }
      port.emit(
          new AgentUpdated(
              null, nameOf(data.path("model")), null, List.of(), List.of(), List.of()));
    } else if (response.path("command").asText().equals("prompt")) {
      unanswered--;
      if (!response.path("success").asBoolean()) {
        outcome = TurnCompleted.failed("agent_error", response.path("error").asText());
      }
      working |= data.path("disposition").asText().equals("started");
      endIfDone();
    }
  }

  private void endIfDone() {
    if (!working && unanswered == 0) {
      narrator.complete(outcome);
    }
  }

  private void onDelta(JsonNode event) {
    switch (event.path("type").asText()) {
      case "text_delta" -> narrator.say(event.path("delta").asText());
      case "thinking_delta" -> narrator.think(event.path("delta").asText());
      default -> {}
    }
  }

  private void onMessageEnd(JsonNode message) {
    if (!message.path("role").asText().equals("assistant")) {
      return;
    }
    narrator.endMessage();
    model = message.path("model").textValue();
    spend(message.path("usage"));
    ContextUsage now =
        new ContextUsage(UsageReports.count(message.at("/usage/totalTokens")), window);
    if (now.usedTokens() > 0 && !now.equals(context)) {
      context = now;
      port.emit(new ContextUpdated(now));
    }
    outcome =
        message.path("stopReason").asText().equals("error")
            ? TurnCompleted.failed(
                ProviderErrors.classify(
                    new Failure("api_error", message.path("errorMessage").asText()),
                    0,
                    Instant.now()))
            : TurnCompleted.succeeded("");
  }

  private void spend(JsonNode usage) {
    narrator.spend(
        new Usage(
            model,
            UsageReports.count(usage.path("input")),
            UsageReports.count(usage.path("cacheRead")),
            UsageReports.count(usage.path("cacheWrite")),
            UsageReports.count(usage.path("output")),
            usage.at("/cost/total").asDouble()));
  }

  private void onCompaction(JsonNode end) {
    JsonNode result = end.path("result");
    if (result.isObject()) {
      if (result.has("usage")) {
        spend(result.path("usage"));
      }
      port.emit(
          new ContextCompacted(
              !end.path("reason").asText().equals("manual"),
              tokens(result.path("tokensBefore")),
              tokens(result.path("estimatedTokensAfter"))));
    } else if (end.hasNonNull("errorMessage")) {
      port.emit(Notice.warning(end.path("errorMessage").asText()));
    }
  }

  private static @Nullable Long tokens(JsonNode count) {
    return count.isNumber() ? UsageReports.count(count) : null;
  }

  private void onNotify(String level, String text) {
    port.emit(new Notice(Set.of("warning", "error").contains(level) ? level : "info", text));
    Matcher problem = MCP_PROBLEM.matcher(text);
    while (text.startsWith("MCP servers need attention:") && problem.find()) {
      if (failedServers.find(problem.group(1)).isEmpty()) {
        failedServers.put(problem.group(1), true);
        port.emit(
            new McpFailed(
                problem.group(1), problem.group(2) != null ? problem.group(2) : problem.group(3)));
      }
    }
  }

  private void print(String call, JsonNode content) {
    String added = outputs.findOrPut(call, Snapshots::new).advanceTo(CodingAgents.textOf(content));
    if (!added.isEmpty()) {
      port.emit(new ToolOutput(call, added));
    }
  }

  /** As {@code --model} takes it. */
  private static @Nullable String nameOf(JsonNode model) {
    return model.has("id")
        ? model.path("provider").asText() + "/" + model.path("id").asText()
        : null;
  }

  private static ToolStarted toolStarted(String call, String name, JsonNode input) {
    String kind =
        switch (name) {
          case "bash" -> "execute";
          case "read", "ls" -> "read";
          case "write", "edit" -> "edit";
          case "grep", "find" -> "search";
          default -> "other";
        };
    return new ToolStarted(
        call,
        name,
        kind,
        input.path("command").asText(input.path("path").textValue()),
        input.isObject() ? input : null,
        null);
  }
}
