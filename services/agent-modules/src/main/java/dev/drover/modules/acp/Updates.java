package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Translates what an open ACP session reports. */
final class Updates {
  /** A whole sentence in one chunk, where a model would stream a few words. */
  private static final Pattern STATUS =
      Pattern.compile("(Info|Warning|Error|Ran into this error): (.{20,})", Pattern.DOTALL);

  private final Consumer<Payload> out;
  private final Narrator narrator;
  private final ToolCalls tools;
  private final Set<Quirk> quirks;
  private final Meter meter;
  private final Returned returned;
  private String messageId = "";
  private @Nullable String failure;

  Updates(
      Driver.Port port, Narrator narrator, ToolCalls tools, Set<Quirk> quirks, boolean resumed) {
    this.out = port::emit;
    this.returned = new Returned(port);
    this.narrator = narrator;
    this.tools = tools;
    this.quirks = quirks;
    this.meter = new Meter(narrator, quirks, resumed);
  }

  void beginTurn(@Nullable String model) {
    failure = null;
    narrator.beginTurn();
    meter.beginTurn(model);
  }

  /** Reads the answer to a prompt. */
  TurnCompleted endTurn(JsonNode result) {
    narrator.endMessage();
    meter.onTurn(result.path("usage"));
    String reason = result.path("stopReason").asText();
    return switch (reason) {
      case "cancelled" -> TurnCompleted.interrupted();
      case "refusal" -> TurnCompleted.failed(reason, "The agent refused to go on.");
      case "max_tokens", "max_turn_requests" ->
          TurnCompleted.failed(
              reason, "The agent stopped at a limit (" + reason + "). Ask it to go on.");
      default ->
          failure == null
              ? TurnCompleted.succeeded("")
              : TurnCompleted.failed("api_error", failure);
    };
  }

  /** Returns whether it understood the update. */
  boolean accept(JsonNode update) {
    switch (update.path("sessionUpdate").asText()) {
      case "agent_message_chunk" -> {
        return onChunk(update, this::say);
      }
      case "agent_thought_chunk" -> {
        return onChunk(update, narrator::think);
      }
      case "tool_call", "tool_call_update" -> {
        return tools.onUpdate(update);
      }
      case "plan" -> out.accept(ToolCalls.plan(update.path("entries")));
      case "usage_update" -> meter.onCost(update.path("cost"));
      case "user_message_chunk" -> {
        // The log has the prompt.
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private boolean onChunk(JsonNode update, Consumer<String> tell) {
    meter.onCall(update.path("_meta").path("usage"));
    JsonNode text = update.path("content").path("text");
    if (!text.isTextual()) {
      narrator.endMessage();
      return returned.take(update.path("content"), null);
    }
    String id = update.path("messageId").asText("");
    if (!id.equals(messageId)) {
      narrator.endMessage();
      messageId = id;
    }
    tell.accept(text.asText());
    return true;
  }

  private void say(String text) {
    Matcher status = STATUS.matcher(text);
    failure = null;
    if (quirks.contains(Quirk.STATUS_AS_TEXT) && status.matches()) {
      failure = Set.of("Info", "Warning").contains(status.group(1)) ? null : status.group(2);
      out.accept(Notice.warning(status.group(2)));
    } else {
      narrator.say(text);
    }
  }
}
