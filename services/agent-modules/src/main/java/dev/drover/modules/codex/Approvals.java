package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Translates the App Server's requests into interactions, and answers back. */
final class Approvals {
  private static final List<InteractionRequested.Choice> CHOICES =
      List.of(
          new InteractionRequested.Choice("allow", "allow_once", "Allow"),
          new InteractionRequested.Choice("always", "allow_always", "Allow for this session"),
          new InteractionRequested.Choice("deny", "reject_once", "Deny"));

  private final Asks asks;
  private final JsonRpc rpc;
  private final Items items;

  Approvals(Consumer<Payload> out, JsonRpc rpc, Items items) {
    this.asks = new Asks(out);
    this.rpc = rpc;
    this.items = items;
  }

  void answer(InteractionResolved answer) {
    asks.answer(answer);
  }

  void withdraw(JsonNode request) {
    asks.withdraw(request.toString());
  }

  /**
   * Asks the questions that come in a message, and do not block Codex.
   *
   * @param reply takes the answers as a user would type them, or nothing if they were refused
   */
  void askAside(JsonNode message, Consumer<Optional<String>> reply) {
    List<InteractionRequested.Question> questions = new ArrayList<>();
    for (JsonNode asked : message.path("questions")) {
      questions.add(
          new InteractionRequested.Question(
              "q" + (questions.size() + 1),
              asked.path("title").asText(),
              asked.path("options").valueStream().map(JsonNode::asText).toList(),
              false));
    }
    asks.ask(
        message.path("id").asText(),
        ours -> InteractionRequested.questions(ours, null, questions),
        answer -> reply.accept(asTyped(questions, answer.answers())));
  }

  private static Optional<String> asTyped(
      List<InteractionRequested.Question> questions, Map<String, List<String>> answers) {
    List<String> lines = new ArrayList<>();
    for (InteractionRequested.Question question : questions) {
      List<String> chosen = answers.get(question.id());
      if (chosen != null) {
        lines.add(question.text() + " " + String.join(", ", chosen));
      }
    }
    return lines.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", lines));
  }

  /** Returns whether it understood the request. */
  boolean onRequest(JsonNode id, String method, JsonNode params) {
    Optional<ToolStarted> tool = items.tool(params.path("itemId").asText());
    String reason = params.hasNonNull("reason") ? " (" + params.path("reason").asText() + ")" : "";
    switch (method) {
      case "item/commandExecution/requestApproval" ->
          permit(
              id,
              params,
              "Shell " + params.path("command").asText("") + reason,
              params,
              Calls.of("Shell", "execute", commandIn(params)),
              Approvals::decision);
      case "item/fileChange/requestApproval" ->
          permit(
              id,
              params,
              "Edit " + tool.map(ToolStarted::title).orElse("files") + reason,
              tool.map(ToolStarted::input).orElse(params),
              Calls.of("Edit", "edit", tool.map(ToolStarted::input).orElse(null)),
              Approvals::decision);
      case "item/permissions/requestApproval" ->
          permit(
              id,
              params,
              "access to " + params.path("permissions") + reason,
              params,
              Calls.of("Permissions", "other", params),
              answer -> grant(answer, params));
      case "item/tool/requestUserInput" -> question(id, params);
      case "mcpServer/elicitation/request" -> {
        // Codex asks this way before an MCP tool runs. A form with fields has no neutral shape.
        if (!params.at("/requestedSchema/properties").isEmpty() || params.has("url")) {
          return false;
        }
        permit(
            id,
            params,
            params.path("message").asText(),
            params,
            Calls.of(params.path("serverName").asText("tool"), "other", null),
            answer ->
                Json.object()
                    .put("action", answer.decision() == Decision.ALLOW ? "accept" : "decline"));
      }
      default -> {
        return false;
      }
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

  private void permit(
      JsonNode id,
      JsonNode params,
      String title,
      JsonNode input,
      ToolCall subject,
      Function<InteractionResolved, JsonNode> result) {
    asks.ask(
        id.toString(),
        ours ->
            new InteractionRequested(
                    ours,
                    InteractionRequested.Kind.PERMISSION,
                    title,
                    params.path("itemId").textValue(),
                    input,
                    CHOICES,
                    List.of())
                .withTool(subject),
        answer -> rpc.respond(id, result.apply(answer)));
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

  private void question(JsonNode id, JsonNode params) {
    List<InteractionRequested.Question> questions =
        params
            .path("questions")
            .valueStream()
            .map(
                asked ->
                    new InteractionRequested.Question(
                        asked.path("id").asText(),
                        asked.path("question").asText(),
                        asked.path("options").findValuesAsText("label"),
                        false))
            .toList();
    asks.ask(
        id.toString(),
        ours -> InteractionRequested.questions(ours, params.path("itemId").textValue(), questions),
        answer -> {
          ObjectNode result = Json.object();
          ObjectNode answers = result.putObject("answers");
          answer
              .answers()
              .forEach(
                  (question, chosen) ->
                      answers.putObject(question).set("answers", Json.tree(chosen)));
          rpc.respond(id, result);
        });
  }
}
