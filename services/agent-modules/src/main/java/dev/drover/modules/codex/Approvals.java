package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.Text;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import dev.drover.modules.common.Forms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Translates the App Server's requests into interactions, and answers back. */
final class Approvals {
  private static final Choice ALLOW = new Choice("allow", "allow_once", "Allow");
  private static final Choice DENY =
      new Choice(
          "deny", "reject_once", "Deny", "Codex goes on without it, and is told your reason.");
  private static final List<String> IDS = List.of("threadId", "turnId", "itemId", "startedAtMs");

  private final Consumer<Payload> out;
  private final JsonRpc rpc;
  private final Items items;
  private final Supplier<ObjectNode> threadParams;
  private final Asks asks;
  private final Questions questions;
  private final Forms forms;

  /** By interaction. */
  private final Recent<String> titles = new Recent<>();

  /** {@code threadParams} makes the parameters that name the session's own thread. */
  Approvals(Consumer<Payload> out, JsonRpc rpc, Items items, Supplier<ObjectNode> threadParams) {
    this.out = out;
    this.rpc = rpc;
    this.items = items;
    this.threadParams = threadParams;
    this.asks =
        new Asks(
            event -> {
              if (event instanceof InteractionRequested asked) {
                titles.put(asked.id(), Text.oneLine(asked.title(), 300));
              }
              out.accept(event);
            });
    this.questions = new Questions(asks);
    this.forms = new Forms(asks, out);
  }

  /**
   * No reply of Codex's has room for a reason, so a denial's goes into the thread's history. The
   * denial waits for that, as it sets off the next call of the model. Steering would not do: it
   * starts that call at once, before the tool has failed. A subagent's thread takes no input, so
   * there the reason goes to the agent that leads it.
   */
  void answer(InteractionResolved answer) {
    Optional<String> title = titles.remove(answer.id());
    String reason = answer.message();
    if (title.isEmpty()
        || answer.decision() != Decision.DENY
        || reason == null
        || reason.isBlank()) {
      asks.answer(answer);
      return;
    }
    ObjectNode params = threadParams.get();
    params
        .putArray("items")
        .addObject()
        .put("type", "message")
        .put("role", "user")
        .putArray("content")
        .addObject()
        .put("type", "input_text")
        .put(
            "text",
            "<request_denied>\nRequest: %s\nReason: %s\n</request_denied>"
                .formatted(title.get(), reason));
    rpc.call(
        "thread/inject_items",
        params,
        added -> asks.answer(answer),
        error -> {
          out.accept(
              Notice.warning(
                  "Codex did not take the reason for the denial: " + JsonRpc.explain(error)));
          asks.answer(answer);
        });
  }

  void withdraw(JsonNode request) {
    asks.withdraw(request.toString());
  }

  /** See {@link Questions#askAside}. */
  void askAside(JsonNode message, Consumer<Optional<String>> reply) {
    questions.askAside(message, reply);
  }

  /** Returns whether it understood the request. */
  boolean onRequest(JsonNode id, String method, JsonNode params) {
    switch (method) {
      case "item/commandExecution/requestApproval" ->
          permit(
              id,
              permission(
                  params,
                  "Shell " + params.path("command").asText(""),
                  Calls.of("Shell", "execute", commandIn(params)),
                  "the same command"),
              Approvals::decision);
      case "item/fileChange/requestApproval" -> permit(id, edit(params), Approvals::decision);
      case "item/permissions/requestApproval" ->
          permit(
              id,
              permission(
                  params,
                  "access to " + params.path("permissions"),
                  Calls.of("Permissions", "other", params),
                  "this access"),
              answer -> grant(answer, params));
      case "item/tool/requestUserInput" ->
          questions.ask(id.toString(), params, result -> rpc.respond(id, result));
      case "mcpServer/elicitation/request" -> {
        return elicit(id, params);
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private Function<String, InteractionRequested> edit(JsonNode params) {
    Optional<ToolStarted> tool = items.tool(params.path("itemId").asText());
    JsonNode input = tool.map(ToolStarted::input).orElse(params);
    return permission(
            params,
            "Edit " + tool.map(ToolStarted::title).orElse("files"),
            Calls.of("Edit", "edit", tool.map(ToolStarted::input).orElse(null)),
            "the same files")
        .andThen(asked -> asked.withInput(input).withChanges(Items.changesIn(input)));
  }

  private boolean elicit(JsonNode id, JsonNode params) {
    String server = params.path("serverName").asText("tool");
    String message = params.path("message").asText();
    JsonNode schema = params.path("requestedSchema");
    Consumer<ObjectNode> reply = result -> rpc.respond(id, result);
    if (params.hasNonNull("url")) {
      forms.askUrl(id.toString(), server, message, params.path("url").asText(), reply);
    } else if (!schema.isObject()) {
      return false;
    } else if (params.path("_meta").has("codex_approval_kind")
        && schema.path("properties").isEmpty()) {
      // Codex itself asks this way, before an MCP tool runs.
      permit(
          id,
          permission(params, message, Calls.of(server, "other", null), "this tool"),
          Approvals::toolDecision);
    } else {
      forms.askForm(id.toString(), server, message, schema, reply);
    }
    return true;
  }

  /** Absent where the same request asks for the network, or to type into a running command. */
  private static @Nullable JsonNode commandIn(JsonNode params) {
    boolean runsACommand =
        params.path("kind").asText("command").equals("command")
            && !params.hasNonNull("networkApprovalContext");
    return runsACommand ? Json.object().set("command", params.get("command")) : null;
  }

  /** {@code remembered} is what Codex asks no more about, after the option {@code always}. */
  private static Function<String, InteractionRequested> permission(
      JsonNode params, String title, ToolCall subject, String remembered) {
    // Without the ids, the same request has the same input each time, which a grant relies on.
    JsonNode input =
        subject.kind().equals("other") ? params.<ObjectNode>deepCopy().remove(IDS) : params;
    Choice always =
        new Choice(
            "always",
            "allow_always",
            "Allow until Codex restarts",
            "This process of Codex does not ask again for " + remembered + ".");
    return id ->
        InteractionRequested.permission(id, title, params.path("itemId").textValue(), input)
            .withOptions(List.of(ALLOW, always, DENY))
            .withTool(subject)
            .withWarning(warningIn(params));
  }

  /** Codex's reason, and whatever an approval would give beyond the action itself. */
  private static @Nullable String warningIn(JsonNode params) {
    List<String> sentences = new ArrayList<>();
    if (!params.path("reason").asText("").isBlank()) {
      sentences.add(params.path("reason").asText());
    }
    if (params.hasNonNull("networkApprovalContext")) {
      sentences.add("It asks to reach " + params.at("/networkApprovalContext/host").asText() + ".");
    }
    if (params.hasNonNull("additionalPermissions")) {
      sentences.add("It also asks for access to " + params.path("additionalPermissions") + ".");
    }
    if (params.hasNonNull("grantRoot")) {
      sentences.add("It also asks to write anywhere in " + params.path("grantRoot").asText() + ".");
    }
    return sentences.isEmpty() ? null : String.join(" ", sentences);
  }

  private void permit(
      JsonNode id,
      Function<String, InteractionRequested> interaction,
      Function<InteractionResolved, JsonNode> result) {
    asks.ask(id.toString(), interaction, answer -> rpc.respond(id, result.apply(answer)));
  }

  private static JsonNode decision(InteractionResolved answer) {
    return Json.object()
        .put(
            "decision",
            switch (answer.decision()) {
              case ALLOW -> isLasting(answer) ? "acceptForSession" : "accept";
              case DENY -> "decline";
              case CANCELLED -> "cancel";
            });
  }

  private static JsonNode toolDecision(InteractionResolved answer) {
    boolean allowed = answer.decision() == Decision.ALLOW;
    ObjectNode result = Json.object().put("action", allowed ? "accept" : "decline");
    if (allowed && isLasting(answer)) {
      result.putObject("_meta").put("persist", "session");
    }
    return result;
  }

  private static JsonNode grant(InteractionResolved answer, JsonNode params) {
    return Json.object()
        .put("scope", isLasting(answer) ? "session" : "turn")
        .set(
            "permissions",
            answer.decision() == Decision.ALLOW ? params.get("permissions") : Json.object());
  }

  private static boolean isLasting(InteractionResolved answer) {
    return "always".equals(answer.option());
  }
}
