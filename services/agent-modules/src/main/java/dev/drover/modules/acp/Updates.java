package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Recent;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Translates what an open ACP session reports. */
final class Updates {
  private final Consumer<Payload> out;
  private final Narrator narrator;
  private final ToolCalls tools;
  private final Jobs jobs;
  private final Choices choices;
  private final Announcements announcements;
  private final Meter meter;
  private final Returned returned;
  private final Recent<Boolean> compactions = new Recent<>();
  private String messageId = "";
  private @Nullable ContextUsage context;

  /** The latest chunk, if it reads as a failure. It is held back until that is certain. */
  private @Nullable String suspect;

  private boolean modelSpoke;
  private boolean toolCalled;

  Updates(Driver.Port port, Narrator narrator, ToolCalls tools, Jobs jobs, Opening opening) {
    this.out = port::emit;
    this.returned = new Returned(port);
    this.narrator = narrator;
    this.tools = tools;
    this.jobs = jobs;
    this.choices = opening.choices();
    this.announcements = new Announcements(opening.quirks());
    this.meter = new Meter(narrator, opening.quirks(), opening.wasResumed());
  }

  static Notice notice(JsonNode update) {
    String detail = update.path("description").asText("");
    String text = update.path("title").asText() + (detail.isBlank() ? "" : ": " + detail);
    return switch (update.path("severity").asText()) {
      case "error" -> Notice.error(text);
      case "warning" -> Notice.warning(text);
      default -> Notice.info(text);
    };
  }

  void beginPrompt() {
    passOverSuspect();
    modelSpoke = false;
    toolCalled = false;
    meter.beginPrompt(choices.model());
  }

  /** Reads the answer to a prompt. */
  TurnCompleted endPrompt(JsonNode result) {
    JsonNode usage = result.path("usage");
    if (suspect != null && !toolCalled && meter.showsAnAnswer(usage)) {
      narrator.say(suspect);
      suspect = null;
    }
    String failure = suspect == null ? null : announcements.failure(suspect).orElseThrow();
    passOverSuspect();
    narrator.endMessage();
    // After a failure, goose repeats the tokens of its last call, though of an earlier turn.
    if (failure == null || modelSpoke || toolCalled) {
      meter.onPrompt(usage);
    }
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
              : TurnCompleted.failed(Failures.ofText(failure));
    };
  }

  /** Returns whether it understood the update. */
  boolean accept(JsonNode update) {
    switch (update.path("sessionUpdate").asText()) {
      case "agent_message_chunk" -> {
        return onChunk(update, text -> say(text, update.path("_meta")));
      }
      case "agent_thought_chunk" -> {
        return onChunk(update, this::think);
      }
      case "tool_call", "tool_call_update" -> {
        passOverSuspect();
        toolCalled = true;
        return tools.onUpdate(update);
      }
      case "plan" -> out.accept(ToolCalls.plan(update.path("entries")));
      case "usage_update" -> {
        meter.onCost(update.path("cost"));
        onContext(update.path("used").asLong(), update.path("size").asLong());
      }
      case "compaction_update" -> onCompaction(update);
      case "compaction_summary_chunk" -> {
        // The summary is for the model.
      }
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

  private void say(String text, JsonNode meta) {
    if (text.isEmpty() || jobs.onChunk(meta, text)) {
      return;
    }
    passOverSuspect();
    Optional<String> status = announcements.status(text);
    Optional<String> mode = announcements.mode(text);
    if (announcements.failure(text).isPresent()) {
      suspect = text;
    } else if (status.isPresent()) {
      out.accept(Notice.warning(status.get()));
    } else if (mode.isPresent()) {
      choices.onMode(mode.get());
    } else {
      announcements.compaction(text, meta).ifPresent(out);
      modelSpoke = true;
      narrator.say(text);
    }
  }

  private void think(String text) {
    announcements
        .retry(text)
        .ifPresentOrElse(
            why -> out.accept(Notice.warning("The model's API failed: " + why)),
            () -> narrator.think(text));
  }

  private void passOverSuspect() {
    if (suspect != null) {
      announcements.failure(suspect).map(Notice::warning).ifPresent(out);
      suspect = null;
    }
  }

  /** Agents report 0 before their first call and after one that failed. */
  private void onContext(long used, long size) {
    ContextUsage now = new ContextUsage(used, size > 0 ? size : null);
    if (used > 0 && !now.equals(context)) {
      context = now;
      out.accept(new ContextUpdated(now));
    }
  }

  /** A compaction that has ended may be updated again. */
  private void onCompaction(JsonNode update) {
    String id = update.path("compactionId").asText();
    String status = update.path("status").asText();
    if (Set.of("completed", "failed").contains(status) && compactions.find(id).isEmpty()) {
      compactions.put(id, true);
      out.accept(
          status.equals("completed")
              ? new ContextCompacted(null, null, null)
              : Notice.warning(
                  "The agent could not compact its context: "
                      + update.path("error").asText("no reason was given")));
    }
  }
}
