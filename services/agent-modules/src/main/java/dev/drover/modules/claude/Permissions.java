package dev.drover.modules.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.List;

/** Translates the CLI's {@code can_use_tool} requests into interactions, and answers back. */
final class Permissions {
  private static final String QUESTION_TOOL = "AskUserQuestion";

  private final Driver.Port port;
  private final Asks asks;
  private final Recent<Boolean> deniedCalls = new Recent<>();

  Permissions(Driver.Port port) {
    this.port = port;
    this.asks = new Asks(port::emit);
  }

  boolean wasDenied(String call) {
    return deniedCalls.remove(call).isPresent();
  }

  boolean onRequest(ObjectNode message) {
    String requestId = message.path("request_id").asText();
    JsonNode request = message.path("request");
    if (!request.path("subtype").asText().equals("can_use_tool")) {
      // Left unanswered, it would hang the turn.
      respond(reply(requestId, "error").put("error", "Drover does not support this request"));
      return false;
    }
    asks.ask(
        requestId, id -> interaction(id, request), answer -> answer(requestId, request, answer));
    return true;
  }

  boolean onCancel(ObjectNode message) {
    asks.withdraw(message.path("request_id").asText());
    return true;
  }

  void answer(InteractionResolved answer) {
    asks.answer(answer);
  }

  private void answer(String requestId, JsonNode request, InteractionResolved answer) {
    ObjectNode reply = reply(requestId, "success");
    ObjectNode verdict = reply.putObject("response");
    if (answer.decision() == Decision.ALLOW) {
      verdict.put("behavior", "allow").set("updatedInput", inputWith(answer, request));
    } else {
      deniedCalls.put(request.path("tool_use_id").asText(), true);
      verdict
          .put("behavior", "deny")
          .put("message", requireNonNullElse(answer.message(), "The user said no"));
    }
    respond(reply);
  }

  private static InteractionRequested interaction(String id, JsonNode request) {
    String tool = request.path("tool_name").asText("tool");
    String call = request.path("tool_use_id").textValue();
    JsonNode input = request.path("input");
    List<InteractionRequested.Question> questions =
        tool.equals(QUESTION_TOOL) ? questions(input) : List.of();
    if (!questions.isEmpty()) {
      return InteractionRequested.questions(id, call, questions);
    }
    String target = Content.titleOf(input);
    String title = target == null ? tool : tool + " " + target;
    return InteractionRequested.permission(id, title, call, request.get("input"))
        .withTool(Calls.of(tool, Content.kindOf(tool), input));
  }

  private static List<InteractionRequested.Question> questions(JsonNode input) {
    List<InteractionRequested.Question> questions = new ArrayList<>();
    for (JsonNode asked : input.path("questions")) {
      questions.add(
          new InteractionRequested.Question(
              "q" + (questions.size() + 1),
              asked.path("question").asText(),
              asked.path("options").findValuesAsText("label"),
              asked.path("multiSelect").asBoolean()));
    }
    return questions;
  }

  /** The CLI takes answers inside the tool's input, by the text of each question. */
  private static JsonNode inputWith(InteractionResolved answer, JsonNode request) {
    ObjectNode input = request.path("input") instanceof ObjectNode given ? given : Json.object();
    if (answer.answers().isEmpty()) {
      return input;
    }
    ObjectNode answered = input.deepCopy();
    ObjectNode byText = answered.putObject("answers");
    for (InteractionRequested.Question question : questions(input)) {
      List<String> chosen = answer.answers().getOrDefault(question.id(), List.of());
      byText.put(question.text(), String.join(", ", chosen));
    }
    return answered;
  }

  private static ObjectNode reply(String requestId, String subtype) {
    return Json.object().put("subtype", subtype).put("request_id", requestId);
  }

  private void respond(ObjectNode reply) {
    port.send(Json.object().put("type", "control_response").set("response", reply));
  }
}
