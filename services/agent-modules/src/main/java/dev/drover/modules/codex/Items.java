package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Recent;
import dev.drover.agent.protocol.Returned;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.Diffs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Translates the items of Codex's turns. A subagent is a tool call, whose output is what it says.
 */
final class Items {
  private final Driver.Port port;
  private final Consumer<Payload> out;
  private final Narrator narrator;
  private final Returned returned;
  private final Jobs jobs;
  private final ContextWindow context;

  /** The call that stands for each running subagent, by its thread. */
  private final Recent<String> subagents = new Recent<>();

  private final Recent<ToolStarted> tools = new Recent<>();
  private final Recent<Boolean> streamed = new Recent<>();

  Items(Driver.Port port, Narrator narrator, Jobs jobs, ContextWindow context) {
    this.port = port;
    this.out = port::emit;
    this.returned = new Returned(port);
    this.narrator = narrator;
    this.jobs = jobs;
    this.context = context;
  }

  Optional<ToolStarted> tool(String call) {
    return tools.find(call);
  }

  /** Returns whether it understood the message. {@code ours} is false for a subagent's. */
  boolean onNotification(String method, JsonNode params, boolean ours) {
    String delta = params.path("delta").asText("");
    switch (method) {
      case "item/started" -> {
        JsonNode item = params.path("item");
        if (ours && isCompaction(item)) {
          context.compacting();
          return true;
        }
        if (item.path("type").asText().equals("commandExecution")) {
          jobs.commandStarted(params.path("threadId").asText(), item);
        }
        return started(item, parentOf(params));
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

  /** Takes the events of a thread. A subagent's belong to the turn that started it. */
  Consumer<Payload> outOf(String thread) {
    return subagents
        .find(thread)
        .<Consumer<Payload>>map(call -> event -> port.emitFor(call, event))
        .orElse(out);
  }

  void subagentTurnStarted(String thread, String turn) {
    jobs.threadStarted(
        thread, new JobStarted(turn, "Subagent", subagents.find(thread).orElse(null)));
  }

  /** Codex reports no activity for a subagent that has failed. */
  void subagentTurnCompleted(String thread, JsonNode turn) {
    if (turn.path("status").asText().equals("failed")) {
      subagents.remove(thread).ifPresent(call -> out.accept(new ToolCompleted(call, "failed")));
    }
  }

  /** What an item, or the input of its call, does to each file. */
  static List<FileChanged> changesIn(JsonNode item) {
    return item.path("changes").valueStream().map(Items::change).toList();
  }

  private static boolean isCompaction(JsonNode item) {
    return item.path("type").asText().equals("contextCompaction");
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
      case "contextCompaction" -> {
        if (ours) {
          context.compacted();
        }
        return ours;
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
      String call = subagents.put(thread, item.path("id").asText());
      String name = item.path("agentPath").textValue();
      out.accept(new ToolStarted(call, "Agent", "other", name, null, parent));
      if (kind.equals("started")) {
        jobs.threadStarted(thread, new JobStarted(call, "Subagent " + name, call));
      }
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
      changesIn(item).forEach(change -> port.emitFor(id, change));
    }
    out.accept(
        new ToolCompleted(
            id,
            status.equals("completed")
                ? "succeeded"
                : status.equals("declined") ? "denied" : "failed"));
    jobs.commandCompleted(item);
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
