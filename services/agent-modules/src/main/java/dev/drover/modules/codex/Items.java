package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Recent;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.Diffs;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Translates the items of Codex's turns. A subagent is a tool call, whose output is what it says.
 */
final class Items {
  private final Consumer<Payload> out;
  private final Narrator narrator;
  private final Returned returned;

  /** The call that stands for each running subagent, by its thread. */
  private final Recent<String> subagents = new Recent<>();

  private final Recent<ToolStarted> tools = new Recent<>();
  private final Recent<Boolean> streamed = new Recent<>();

  Items(Driver.Port port, Narrator narrator) {
    this.out = port::emit;
    this.returned = new Returned(port);
    this.narrator = narrator;
  }

  Optional<ToolStarted> tool(String call) {
    return tools.find(call);
  }

  /** Returns whether it understood the message. {@code ours} is false for a subagent's. */
  boolean onNotification(String method, JsonNode params, boolean ours) {
    String delta = params.path("delta").asText("");
    switch (method) {
      case "item/started" -> {
        return started(params.path("item"), parentOf(params));
      }
      case "item/completed" -> {
        return completed(params.path("item"), ours, parentOf(params));
      }
      case "item/agentMessage/delta", "item/plan/delta" -> narrator.say(ours ? delta : "");
      case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta" ->
          narrator.think(ours ? delta : "");
      case "item/reasoning/summaryPartAdded" ->
          narrator.think(ours && params.path("summaryIndex").asInt() > 0 ? "\n\n" : "");
      case "item/commandExecution/outputDelta" -> {
        streamed.put(params.path("itemId").asText(), true);
        out.accept(new ToolOutput(params.path("itemId").asText(), delta));
      }
      case "turn/plan/updated" -> {
        if (ours) {
          out.accept(plan(params.path("plan")));
        }
        return ours;
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private @Nullable String parentOf(JsonNode params) {
    return subagents.find(params.path("threadId").asText()).orElse(null);
  }

  private boolean started(JsonNode item, @Nullable String parent) {
    String id = item.path("id").asText();
    String type = item.path("type").asText();
    ToolStarted tool =
        switch (type) {
          case "commandExecution" ->
              new ToolStarted(
                  id,
                  "Shell",
                  "execute",
                  item.path("command").asText(),
                  only(item, "command", "cwd"),
                  parent);
          case "fileChange" ->
              new ToolStarted(
                  id,
                  "Edit",
                  "edit",
                  String.join(", ", item.path("changes").findValuesAsText("path")),
                  only(item, "changes"),
                  parent);
          case "mcpToolCall", "dynamicToolCall" ->
              new ToolStarted(
                  id,
                  item.path("tool").asText(),
                  "other",
                  item.path("server").textValue(),
                  item.get("arguments"),
                  parent);
          case "webSearch" ->
              new ToolStarted(id, "Search", "search", item.path("query").textValue(), null, parent);
          case "imageView" ->
              new ToolStarted(id, "Read", "read", item.path("path").textValue(), null, parent);
          case "collabAgentToolCall", "sleep" ->
              new ToolStarted(
                  id,
                  item.path("tool").asText(type),
                  "other",
                  item.path("prompt").textValue(),
                  null,
                  parent);
          default -> null;
        };
    if (tool != null) {
      out.accept(tools.put(id, tool));
    }
    return tool != null
        || Set.of("userMessage", "agentMessage", "plan", "reasoning", "subAgentActivity")
            .contains(type);
  }

  private boolean completed(JsonNode item, boolean ours, @Nullable String parent) {
    switch (item.path("type").asText()) {
      case "userMessage" -> {}
      case "agentMessage", "plan" -> {
        if (ours) {
          narrator.said(item.path("text").asText());
        } else if (parent != null) {
          out.accept(new ToolOutput(parent, item.path("text").asText() + "\n"));
        }
        return ours || parent != null;
      }
      case "reasoning" -> {
        if (ours) {
          narrator.thought(
              narrator.isThinking()
                  ? ""
                  : item.path("summary")
                      .valueStream()
                      .map(JsonNode::asText)
                      .collect(Collectors.joining("\n\n")));
        }
      }
      case "subAgentActivity" -> {
        return onSubagent(item, parent);
      }
      default -> {
        return finish(item);
      }
    }
    return true;
  }

  private boolean onSubagent(JsonNode item, @Nullable String parent) {
    String thread = item.path("agentThreadId").asText();
    String kind = item.path("kind").asText();
    if (kind.equals("completed") || kind.equals("interrupted")) {
      subagents
          .remove(thread)
          .ifPresent(
              call ->
                  out.accept(
                      new ToolCompleted(call, kind.equals("completed") ? "succeeded" : "failed")));
    } else if (subagents.find(thread).isEmpty()) {
      out.accept(
          new ToolStarted(
              subagents.put(thread, item.path("id").asText()),
              "Agent",
              "other",
              item.path("agentPath").textValue(),
              null,
              parent));
    } else {
      return false;
    }
    return true;
  }

  private boolean finish(JsonNode item) {
    String id = item.path("id").asText();
    if (tools.remove(id).isEmpty()) {
      return false;
    }
    item.path("receiverThreadIds")
        .forEach(thread -> subagents.findOrPut(thread.asText(), () -> id));
    String text =
        item.path("aggregatedOutput")
            .asText(
                item.at("/error/message").asText(CodingAgents.textOf(item.at("/result/content"))));
    if (streamed.remove(id).isEmpty() && !text.isEmpty()) {
      out.accept(new ToolOutput(id, text));
    }
    returned.takeAll(item.at("/result/content"), id);
    String status = item.path("status").asText("completed");
    if (status.equals("completed")) {
      item.path("changes").forEach(change -> out.accept(change(change)));
    }
    out.accept(
        new ToolCompleted(
            id,
            status.equals("completed")
                ? "succeeded"
                : status.equals("declined") ? "denied" : "failed"));
    return true;
  }

  /** The "diff" of a file that is added or deleted is its content. */
  private static FileChanged change(JsonNode change) {
    String path = change.path("path").asText();
    String diff = change.path("diff").asText();
    return switch (change.at("/kind/type").asText()) {
      case "add" -> Diffs.created(path, diff);
      case "delete" -> Diffs.deleted(path, diff);
      default -> new FileChanged(path, "modified", diff);
    };
  }

  private static PlanUpdated plan(JsonNode steps) {
    return new PlanUpdated(
        steps
            .valueStream()
            .map(
                step ->
                    new PlanUpdated.Item(
                        step.path("step").asText(),
                        step.path("status").asText().replace("inProgress", "in_progress")))
            .toList());
  }

  private static JsonNode only(JsonNode item, String... fields) {
    return item.<ObjectNode>deepCopy().retain(fields);
  }
}
