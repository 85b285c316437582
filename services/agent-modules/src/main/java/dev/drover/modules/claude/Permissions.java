package dev.drover.modules.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.Calls;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.Text;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.json.Json;
import dev.drover.modules.common.Forms;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Translates the CLI's requests for permissions and forms into interactions, and answers back. */
final class Permissions {
  private static final String QUESTION_TOOL = "AskUserQuestion";

  /** The reason that the CLI gives for any ordinary command. */
  private static final String NO_REASON = "This command requires approval";

  private final Driver.Port port;
  private final Asks asks;
  private final Forms forms;
  private final Recent<Boolean> deniedCalls = new Recent<>();

  Permissions(Driver.Port port, Consumer<Payload> out) {
    this.port = port;
    this.asks = new Asks(out);
    this.forms = new Forms(asks, out);
  }

  boolean wasDenied(String call) {
    return deniedCalls.remove(call).isPresent();
  }

  boolean onRequest(ObjectNode message) {
    String requestId = message.path("request_id").asText();
    JsonNode request = message.path("request");
    if (request.path("subtype").asText().equals("elicitation")) {
      elicit(requestId, request);
      return true;
    }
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
      suggestions(request).stream()
          .filter(suggestion -> suggestion.choice().id().equals(answer.option()))
          .forEach(chosen -> verdict.withArray("updatedPermissions").add(chosen.update()));
    } else {
      deniedCalls.put(request.path("tool_use_id").asText(), true);
      verdict
          .put("behavior", "deny")
          .put("message", requireNonNullElse(answer.message(), "The user said no"));
    }
    respond(reply);
  }

  private void elicit(String requestId, JsonNode request) {
    String server = request.path("mcp_server_name").asText("An MCP server");
    String message = request.path("message").asText();
    Consumer<ObjectNode> reply =
        result -> respond(reply(requestId, "success").set("response", result));
    if (request.path("mode").asText().equals("url")) {
      forms.askUrl(requestId, server, message, request.path("url").asText(), reply);
    } else {
      forms.askForm(requestId, server, message, request.path("requested_schema"), reply);
    }
  }

  private InteractionRequested interaction(String id, JsonNode request) {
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
    InteractionRequested asked =
        InteractionRequested.permission(id, title, call, request.get("input"));
    List<InteractionRequested.Choice> options = new ArrayList<>(asked.options());
    options.addAll(1, suggestions(request).stream().map(Suggestion::choice).toList());
    return asked
        .withOptions(List.copyOf(options))
        .withTool(Calls.of(tool, Content.kindOf(tool), input))
        .withChanges(ProposedChanges.of(port.directory(), tool, input).stream().toList())
        .withWarning(warningOf(request))
        .personOnly(isForAPerson(request));
  }

  /** What the CLI no longer asks about, no policy can refuse. */
  private List<Suggestion> suggestions(JsonNode request) {
    return port.settings().isEnforced()
            || isForAPerson(request)
            || request.path("suppress_always_allow_rule").asBoolean()
        ? List.of()
        : Suggestion.allIn(request);
  }

  private static boolean isForAPerson(JsonNode request) {
    return request.path("requires_user_interaction").asBoolean() || matchesAskRule(request);
  }

  /** The CLI names the rule only if it has another reason to ask as well. */
  private static boolean matchesAskRule(JsonNode request) {
    return request.path("matched_ask_rule").isObject()
        || request.path("decision_reason_type").asText().equals("rule");
  }

  private static @Nullable String warningOf(JsonNode request) {
    String reason = Text.printable(request.path("decision_reason").asText("")).strip();
    if (!reason.isEmpty() && !reason.equals(NO_REASON)) {
      return reason;
    }
    return matchesAskRule(request) ? "A rule in Claude Code's settings says to ask." : null;
  }

  private static List<InteractionRequested.Question> questions(JsonNode input) {
    List<InteractionRequested.Question> questions = new ArrayList<>();
    for (JsonNode asked : input.path("questions")) {
      Map<String, String> descriptions = new LinkedHashMap<>();
      for (JsonNode option : asked.path("options")) {
        if (!option.path("description").asText("").isBlank()) {
          descriptions.put(option.path("label").asText(), option.path("description").asText());
        }
      }
      questions.add(
          new InteractionRequested.Question(
                  "q" + (questions.size() + 1),
                  asked.path("question").asText(),
                  asked.path("options").findValuesAsText("label"),
                  asked.path("multiSelect").asBoolean())
              .withDescriptions(descriptions));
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
