package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.model.Text;
import dev.drover.model.event.TurnStatus;
import dev.drover.modules.common.NativeLog;
import dev.drover.modules.common.TurnDraft;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of a rollout as turns. A paginated rollout has a record for each finished item.
 * A legacy one has messages as events, and tool calls only as the model made them.
 */
final class CodexTranscript {
  private static final int NEWEST_MAJOR = 0;
  private static final String LEGACY = "legacy";
  private static final Set<String> HISTORY_MODES = Set.of(LEGACY, "paginated");

  private final NativeLog log;
  private final Deque<TurnDraft> turns = new ArrayDeque<>();
  private @Nullable String version;
  private boolean isLegacy;

  CodexTranscript(NativeLog log) {
    this.log = log;
  }

  /** What a person has asked in the record, if anything. */
  static Optional<String> promptIn(JsonNode record) {
    JsonNode payload = record.path("payload");
    if (payload.path("type").asText().equals("user_message")) {
      return Optional.of(payload.path("message").asText(""));
    }
    return payload.path("type").asText().equals("item_completed")
            && payload.at("/item/type").asText().equals("UserMessage")
        ? Optional.of(textOf(payload.at("/item/content")))
        : Optional.empty();
  }

  void accept(ObjectNode record) {
    String type = record.path("type").asText();
    JsonNode payload = record.path("payload");
    Optional<String> prompt = promptIn(record);
    TurnDraft turn = turns.peekLast();
    if (type.equals("session_meta") && version == null) {
      begin(payload);
    } else if (prompt.isPresent()) {
      turns.add(new TurnDraft(prompt.get(), log.timeOf(record)));
    } else if (turn != null && type.equals("event_msg")) {
      onEvent(payload, turn, log.timeOf(record));
    } else if (turn != null && type.equals("response_item") && isLegacy) {
      onLegacyCall(payload, turn);
    }
  }

  NativeTranscript finish() {
    return log.transcript(version, List.copyOf(turns));
  }

  private void begin(JsonNode meta) {
    version = meta.path("cli_version").asText();
    log.checkVersion(version, NEWEST_MAJOR);
    String mode = meta.path("history_mode").asText(LEGACY);
    if (!HISTORY_MODES.contains(mode)) {
      throw log.refusal(
          "Codex has kept its history as '%s', which Drover does not know. Upgrade Drover"
              .formatted(Text.oneLine(mode, 40)));
    }
    if (meta.hasNonNull("history_base")) {
      throw log.refusal(
          "it is a fork whose earlier turns are in another conversation's file. Import that conversation instead");
    }
    isLegacy = mode.equals(LEGACY);
  }

  private void onEvent(JsonNode event, TurnDraft turn, Instant time) {
    switch (event.path("type").asText()) {
      case "item_completed" -> onItem(event.path("item"), turn);
      case "agent_message" -> {
        turn.said(event.path("message").asText(""));
        // The earliest rollouts do not record the end of a turn.
        turn.standsAs(TurnStatus.SUCCEEDED, time);
      }
      case "agent_reasoning" -> turn.thought(event.path("text").asText(""));
      case "task_complete" -> {
        if (event.hasNonNull("error")) {
          turn.failed(event.at("/error/message").asText(), time);
        } else {
          turn.standsAs(TurnStatus.SUCCEEDED, time);
        }
      }
      case "turn_aborted" -> turn.standsAs(TurnStatus.INTERRUPTED, time);
      case "thread_rolled_back" -> {
        for (int left = event.path("num_turns").asInt(); left > 0 && !turns.isEmpty(); left--) {
          turns.removeLast();
        }
      }
      default -> {}
    }
  }

  private static void onItem(JsonNode item, TurnDraft turn) {
    switch (item.path("type").asText()) {
      case "AgentMessage" -> turn.said(textOf(item.path("content")));
      case "Plan" -> turn.said(item.path("text").asText(""));
      case "Reasoning" -> turn.thought(joined(item.path("summary_text").valueStream(), "\n\n"));
      case "CommandExecution" ->
          ran(item, turn, "Shell", "execute", commandOf(item.path("command")));
      case "FileChange" ->
          ran(
              item,
              turn,
              "Edit",
              "edit",
              item.path("changes")
                  .propertyStream()
                  .map(Map.Entry::getKey)
                  .collect(Collectors.joining(", ")));
      case "McpToolCall", "DynamicToolCall" ->
          ran(item, turn, item.path("tool").asText("tool"), "other", null);
      case "WebSearch" -> ran(item, turn, "WebSearch", "search", item.path("query").textValue());
      default -> {}
    }
  }

  private static void ran(
      JsonNode item, TurnDraft turn, String tool, String kind, @Nullable String title) {
    String call = item.path("id").asText();
    turn.called(call, tool, kind, title);
    turn.returned(
        call,
        item.path("aggregated_output").asText(""),
        !item.path("status").asText("completed").equals("completed"));
  }

  private static void onLegacyCall(JsonNode item, TurnDraft turn) {
    String call = item.path("call_id").asText();
    switch (item.path("type").asText()) {
      case "function_call", "custom_tool_call" ->
          turn.called(
              call,
              item.path("name").asText("tool"),
              "other",
              item.path(item.has("input") ? "input" : "arguments").textValue());
      case "function_call_output", "custom_tool_call_output" ->
          turn.returned(call, textOf(item.path("output")), false);
      default -> {}
    }
  }

  /** The script, if the words only hand one to a shell. */
  private static String commandOf(JsonNode words) {
    return words.size() == 3 && words.path(1).asText().matches("-l?c")
        ? words.path(2).asText()
        : joined(words.valueStream(), " ");
  }

  private static String textOf(JsonNode content) {
    return content.isTextual()
        ? content.asText()
        : joined(content.valueStream().map(part -> part.path("text")), "\n");
  }

  private static String joined(Stream<JsonNode> parts, String between) {
    return parts
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .collect(Collectors.joining(between));
  }
}
