package dev.drover.modules.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Recent;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.Diffs;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Translates text, reasoning and tool calls. Each block comes twice: as deltas, and then whole in
 * an {@code assistant} message of its own. Every method returns whether it understood its message.
 */
final class Content {
  private static final List<String> TITLE_FIELDS =
      List.of(
          "command",
          "file_path",
          "notebook_path",
          "pattern",
          "url",
          "query",
          "description",
          "plan");

  private final Driver.Port port;
  private final Consumer<Payload> out;
  private final Narrator narrator;
  private final Returned returned;
  private final Permissions permissions;
  private final Plan plan = new Plan();
  private final Recent<ToolStarted> calls = new Recent<>();

  Content(Driver.Port port, Consumer<Payload> out, Narrator narrator, Permissions permissions) {
    this.port = port;
    this.out = out;
    this.returned = new Returned(port);
    this.narrator = narrator;
    this.permissions = permissions;
  }

  /** What a tool acts on, if its input says. */
  static @Nullable String titleOf(JsonNode input) {
    return TITLE_FIELDS.stream()
        .map(input::path)
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .findFirst()
        .orElse(null);
  }

  static String kindOf(String tool) {
    return switch (tool) {
      case "Bash" -> "execute";
      case "Read" -> "read";
      case "Write", "Edit", "MultiEdit", "NotebookEdit" -> "edit";
      case "Glob", "Grep", "WebSearch" -> "search";
      case "WebFetch" -> "fetch";
      default -> "other";
    };
  }

  boolean onStreamEvent(ObjectNode message) {
    JsonNode event = message.path("event");
    return switch (event.path("type").asText()) {
      case "content_block_delta" -> !speakerOf(message).isEmpty() || onDelta(event.path("delta"));
      case "message_start",
          "content_block_start",
          "content_block_stop",
          "message_delta",
          "message_stop",
          "ping" ->
          true;
      default -> false;
    };
  }

  boolean onAssistant(ObjectNode message) {
    // The result repeats an API error's text, and there it is the turn's error.
    return message.path("is_api_error_message").asBoolean()
        || eachBlock(message, block -> onBlock(speakerOf(message), block));
  }

  boolean onUser(ObjectNode message) {
    return eachBlock(
        message,
        block ->
            switch (block.path("type").asText()) {
              case "tool_result" -> onToolResult(block, message.path("tool_use_result"));
              // A subagent's prompt is in the input of its call.
              case "text" ->
                  !speakerOf(message).isEmpty()
                      || block.path("text").asText().startsWith("[Request interrupted");
              default -> false;
            });
  }

  private boolean onDelta(JsonNode delta) {
    return switch (delta.path("type").asText()) {
      case "text_delta" -> withText(delta.path("text"), narrator::say);
      case "thinking_delta" -> withText(delta.path("thinking"), narrator::think);
      case "input_json_delta", "signature_delta" -> true;
      default -> false;
    };
  }

  /** What a subagent says is the output of the call that started it. */
  private boolean onBlock(String speaker, JsonNode block) {
    return switch (block.path("type").asText()) {
      case "text" ->
          withText(
              block.path("text"),
              speaker.isEmpty()
                  ? narrator::said
                  : text -> out.accept(new ToolOutput(speaker, text + "\n")));
      case "thinking" -> speaker.isEmpty() && withText(block.path("thinking"), narrator::thought);
      case "tool_use" ->
          withText(
              block.path("id"),
              call -> out.accept(calls.put(call, toolStarted(call, speaker, block))));
      default -> false;
    };
  }

  private boolean onToolResult(JsonNode block, JsonNode details) {
    String call = block.path("tool_use_id").textValue();
    if (call == null) {
      return false;
    }
    JsonNode content = block.path("content");
    String text = CodingAgents.textOf(content);
    if (!text.isEmpty()) {
      out.accept(new ToolOutput(call, text));
    }
    boolean understood = returned.takeAll(content, call);
    if (details.has("structuredPatch") && details.path("filePath").isTextual()) {
      port.emitFor(call, change(details));
    }
    boolean failed = block.path("is_error").asBoolean();
    calls
        .remove(call)
        .filter(tool -> !failed && tool.parent() == null)
        .flatMap(
            tool ->
                plan.after(tool.name(), requireNonNullElse(tool.input(), Json.object()), details))
        .ifPresent(out);
    out.accept(
        new ToolCompleted(
            call, permissions.wasDenied(call) ? "denied" : failed ? "failed" : "succeeded"));
    return understood;
  }

  private static FileChanged change(JsonNode details) {
    String path = details.path("filePath").asText();
    if (details.path("type").asText().equals("create")) {
      return Diffs.created(path, details.path("content").asText());
    }
    StringBuilder diff = new StringBuilder();
    for (JsonNode hunk : details.path("structuredPatch")) {
      diff.append(
          "@@ -%s,%s +%s,%s @@\n"
              .formatted(
                  hunk.path("oldStart"),
                  hunk.path("oldLines"),
                  hunk.path("newStart"),
                  hunk.path("newLines")));
      hunk.path("lines").forEach(line -> diff.append(line.asText()).append('\n'));
    }
    return new FileChanged(path, "modified", diff.toString());
  }

  private static boolean withText(JsonNode text, Consumer<String> use) {
    if (text.isTextual()) {
      use.accept(text.asText());
    }
    return text.isTextual();
  }

  private static ToolStarted toolStarted(String call, String speaker, JsonNode block) {
    String name = block.path("name").asText("tool");

    String parent = speaker.isEmpty() ? null : speaker;
    return new ToolStarted(
        call, name, kindOf(name), titleOf(block.path("input")), block.get("input"), parent);
  }

  private static boolean eachBlock(ObjectNode message, Predicate<JsonNode> handler) {
    JsonNode blocks = message.path("message").path("content");
    boolean understood = blocks.isArray();
    for (JsonNode block : blocks) {
      understood &= handler.test(block);
    }
    return understood;
  }

  private static String speakerOf(ObjectNode message) {
    return message.path("parent_tool_use_id").asText("");
  }
}
