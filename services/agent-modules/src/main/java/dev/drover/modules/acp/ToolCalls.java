package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.Recent;
import dev.drover.agent.protocol.Returned;
import dev.drover.agent.protocol.Snapshots;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.Diffs;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows ACP tool calls. Each is described bit by bit, in any order, so it starts in the log only
 * once it runs or asks.
 */
final class ToolCalls {
  private static final Set<String> KINDS = Set.of("execute", "read", "edit", "search", "fetch");

  private final Consumer<Payload> out;
  private final Narrator narrator;
  private final Returned returned;
  private final Jobs jobs;
  private final Recent<Call> calls = new Recent<>();

  /** What is known of one call. */
  static final class Call {
    final String id;
    @Nullable JsonNode input;
    boolean denied;
    private final Snapshots output = new Snapshots();
    private String kind = "other";
    private @Nullable String name;
    private @Nullable String title;
    private List<FileChanged> changes = List.of();
    private List<String> locations = List.of();
    private boolean started;
    private boolean finished;

    private Call(String id) {
      this.id = id;
    }

    String summary() {
      return target() == null ? name() : name() + " " + target();
    }

    /** What it would do to files, from whichever of its updates said so last. */
    List<FileChanged> preview(Path workspace, Set<Quirk> quirks) {
      return changes.isEmpty()
              && quirks.contains(Quirk.DIFFS_IN_INPUT)
              && title != null
              && input != null
          ? InputDiffs.of(workspace, title, input)
          : changes;
    }

    ToolCall subject(Set<Quirk> quirks, List<FileChanged> preview) {
      ToolCall read = Calls.of(name(), kind, input);
      boolean titled =
          kind.equals("execute")
              && read.command() == null
              && quirks.contains(Quirk.COMMAND_AS_TITLE);
      return new ToolCall(
          name(),
          kind,
          titled ? title : read.command(),
          Stream.of(
                  read.paths().stream(),
                  locations.stream(),
                  preview.stream().map(FileChanged::path))
              .flatMap(paths -> paths)
              .toList(),
          false);
    }

    private String name() {
      return name != null ? name : kind.equals("other") ? "tool" : kind;
    }

    /** A title may be the model's own description, and nobody should approve a command by that. */
    private @Nullable String target() {
      return input != null && input.path("command").isTextual()
          ? input.path("command").asText()
          : title;
    }
  }

  ToolCalls(Consumer<Payload> out, Narrator narrator, Returned returned, Jobs jobs) {
    this.jobs = jobs;
    this.returned = returned;
    this.out = out;
    this.narrator = narrator;
  }

  static PlanUpdated plan(JsonNode entries) {
    return new PlanUpdated(
        entries
            .valueStream()
            .map(
                entry ->
                    new PlanUpdated.Item(
                        entry.path("content").asText(), entry.path("status").asText("pending")))
            .toList());
  }

  /** A call's content, without its diffs. */
  static List<JsonNode> blocksOf(JsonNode update) {
    return update
        .path("content")
        .valueStream()
        .filter(part -> part.has("content"))
        .map(part -> part.path("content"))
        .toList();
  }

  /** The call that a permission is asked for. */
  Call announce(JsonNode update) {
    Call call = merge(update);
    start(call);
    return call;
  }

  /** Returns whether all of the update has a neutral form. */
  boolean onUpdate(JsonNode update) {
    Call call = merge(update);
    String status = update.path("status").asText(call.started ? "in_progress" : "pending");
    if (call.finished || status.equals("pending")) {
      return true;
    }
    start(call);
    boolean ends = status.equals("completed") || status.equals("failed");
    List<JsonNode> blocks = blocksOf(update);
    String text = CodingAgents.textOf(Json.mapper().createArrayNode().addAll(blocks));
    String added =
        call.output.advanceTo(
            text.isEmpty() && ends && call.changes.isEmpty() && call.output.isEmpty()
                ? rawText(update.path("rawOutput"))
                : text);
    if (!added.isEmpty()) {
      out.accept(new ToolOutput(call.id, added));
    }
    // Every update repeats the content before it, so its files are taken from the last.
    boolean understood = !ends || returned.takeAll(blocks, call.id);
    if (status.equals("completed") && call.input != null) {
      jobs.onCall(call.id, call.input, text);
    }
    if (ends) {
      finish(call, status.equals("completed") && !call.denied);
    }
    return understood;
  }

  private Call merge(JsonNode update) {
    narrator.endMessage();
    String id = update.path("toolCallId").asText();
    Call call = calls.findOrPut(id, () -> new Call(id));
    if (call.finished) {
      return call;
    }
    String kind = update.path("kind").asText(call.kind).replaceFirst("^(delete|move)$", "edit");
    call.kind = KINDS.contains(kind) ? kind : call.kind;
    call.name = update.path("name").asText(update.at("/_meta/toolName").asText(call.name));
    call.title = update.path("title").asText(call.title);
    call.input = update.hasNonNull("rawInput") ? update.get("rawInput") : call.input;
    call.locations =
        update.path("locations").isEmpty()
            ? call.locations
            : Calls.pathsIn(update.path("locations")).toList();
    List<FileChanged> changes =
        update
            .path("content")
            .valueStream()
            .filter(part -> part.path("type").asText().equals("diff"))
            .map(ToolCalls::change)
            .toList();
    call.changes = changes.isEmpty() ? call.changes : changes;
    return call;
  }

  private void start(Call call) {
    if (!call.started) {
      call.started = true;
      out.accept(new ToolStarted(call.id, call.name(), call.kind, call.target(), call.input, null));
    }
  }

  private void finish(Call call, boolean succeeded) {
    if (succeeded) {
      call.changes.forEach(out);
      if (call.input != null && call.input.at("/todos/0/content").isTextual()) {
        out.accept(plan(call.input.path("todos")));
      }
    }
    out.accept(
        new ToolCompleted(call.id, succeeded ? "succeeded" : call.denied ? "denied" : "failed"));
    call.finished = true;
    call.input = null;
    call.changes = List.of();
  }

  private static FileChanged change(JsonNode diff) {
    String before = diff.path("oldText").asText("");
    String path = diff.path("path").asText();
    return before.isEmpty()
        ? Diffs.created(path, diff.path("newText").asText())
        : Diffs.modified(path, before, diff.path("newText").asText());
  }

  private static String rawText(JsonNode raw) {
    return raw.isContainerNode() ? raw.toString() : raw.asText("");
  }
}
