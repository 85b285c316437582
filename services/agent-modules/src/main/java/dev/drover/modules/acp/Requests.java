package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.protocol.Asks;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.agent.protocol.Narrator;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.Forms;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts what an ACP agent asks to a person, and gives each request one response. */
final class Requests {
  private static final int REQUEST_CANCELLED = -32800;

  private final Driver.Port port;
  private final JsonRpc rpc;
  private final Narrator narrator;
  private final ToolCalls tools;
  private final Denials denials;
  private final Asks asks;
  private final Forms forms;
  private final Set<JsonNode> unanswered = new HashSet<>();

  Requests(Driver.Port port, JsonRpc rpc, Narrator narrator, ToolCalls tools, Denials denials) {
    this.port = port;
    this.rpc = rpc;
    this.narrator = narrator;
    this.tools = tools;
    this.denials = denials;
    this.asks = new Asks(port::emit);
    this.forms = new Forms(asks, port::emit);
  }

  /** Returns whether it knows the method. */
  boolean accept(JsonNode id, String method, JsonNode params, Set<Quirk> quirks) {
    unanswered.add(id);
    switch (method) {
      case "session/request_permission" -> askPermission(id, params, quirks);
      case "elicitation/create" -> elicit(id, params);
      case "cursor/create_plan" -> askAboutPlan(id, params);
      default -> {
        unanswered.remove(id);
        return false;
      }
    }
    return true;
  }

  void answer(InteractionResolved answer) {
    asks.answer(answer);
  }

  void cancelAll() {
    asks.cancelAll();
  }

  /** The agent has cancelled a request, and still waits for its response. */
  void withdraw(JsonNode id) {
    if (unanswered.remove(id)) {
      asks.withdraw(id.toString());
      ObjectNode response = Json.object().put("jsonrpc", "2.0").set("id", id);
      response
          .putObject("error")
          .put("code", REQUEST_CANCELLED)
          .put("message", "Request cancelled");
      port.send(response);
    }
  }

  private void askPermission(JsonNode id, JsonNode params, Set<Quirk> quirks) {
    JsonNode asked = params.path("toolCall");
    ToolCalls.Call call = tools.announce(asked);
    List<InteractionRequested.Choice> options =
        params
            .path("options")
            .valueStream()
            .map(
                option ->
                    new InteractionRequested.Choice(
                        option.path("optionId").asText(),
                        option.path("kind").asText(),
                        option.path("name").asText()))
            .toList();
    List<FileChanged> preview = call.preview(port.directory(), quirks);
    List<Question> questions = questions(asked.at("/_meta/qwenQuestions"));
    asks.ask(
        id.toString(),
        ours ->
            questions.isEmpty()
                ? InteractionRequested.permission(ours, call.summary(), call.id, call.input)
                    .withOptions(options)
                    .withTool(call.subject(quirks, preview))
                    .withChanges(preview)
                    .withWarning(warning(asked, quirks))
                : InteractionRequested.questions(ours, call.id, questions),
        answer -> {
          call.denied = answer.decision() == Decision.DENY;
          noteDenial(call.summary(), answer);
          ObjectNode result =
              outcome(
                  choose(answer, options)
                      .map(
                          option ->
                              Json.object().put("outcome", "selected").put("optionId", option))
                      .orElse(Json.object().put("outcome", "cancelled")));
          if (!questions.isEmpty()) {
            result.set("answers", answers(questions, answer));
          }
          respond(id, result);
        });
  }

  private static @Nullable String warning(JsonNode call, Set<Quirk> quirks) {
    if (!quirks.contains(Quirk.WARNINGS_AS_CONTENT)
        || !Set.of("execute", "edit").contains(call.path("kind").asText())) {
      return null;
    }
    String text =
        CodingAgents.textOf(Json.mapper().createArrayNode().addAll(ToolCalls.blocksOf(call)));
    return text.isBlank() ? null : text;
  }

  /** Qwen Code asks its questions as a permission, and takes the answers beside the outcome. */
  private static List<Question> questions(JsonNode asked) {
    List<Question> questions = new ArrayList<>();
    for (JsonNode question : asked) {
      List<String> labels = new ArrayList<>();
      Map<String, String> descriptions = new LinkedHashMap<>();
      for (JsonNode option : question.path("options")) {
        labels.add(option.path("label").asText());
        if (!option.path("description").asText("").isBlank()) {
          descriptions.put(option.path("label").asText(), option.path("description").asText());
        }
      }
      questions.add(
          new Question(
                  "q" + (questions.size() + 1),
                  question.path("question").asText(),
                  labels,
                  question.path("multiSelect").asBoolean())
              .withDescriptions(descriptions));
    }
    return questions;
  }

  private static ObjectNode answers(List<Question> questions, InteractionResolved answer) {
    ObjectNode byIndex = Json.object();
    for (int i = 0; i < questions.size(); i++) {
      List<String> given = answer.answers().getOrDefault(questions.get(i).id(), List.of());
      if (!given.isEmpty()) {
        byIndex.put(String.valueOf(i), String.join(", ", given));
      }
    }
    return byIndex;
  }

  /**
   * Ids differ from agent to agent, so a plain yes or no picks by kind, and "once" before "always".
   */
  private static Optional<String> choose(
      InteractionResolved answer, List<InteractionRequested.Choice> options) {
    List<String> kinds =
        switch (answer.decision()) {
          case ALLOW -> List.of("allow_once", "allow_always");
          case DENY -> List.of("reject_once", "reject_always");
          case CANCELLED -> List.of();
        };
    return Optional.ofNullable(answer.option())
        .or(
            () ->
                kinds.stream()
                    .flatMap(kind -> options.stream().filter(option -> option.kind().equals(kind)))
                    .map(InteractionRequested.Choice::id)
                    .findFirst());
  }

  /** ACP does not say which MCP server asks, so the agent's name stands for it. */
  private void elicit(JsonNode id, JsonNode params) {
    narrator.endMessage();
    String agent = port.descriptor().id();
    String message = params.path("message").asText();
    switch (params.path("mode").asText()) {
      case "form" ->
          forms.askForm(
              id.toString(),
              agent,
              message,
              params.path("requestedSchema"),
              result -> respond(id, result));
      case "url" ->
          forms.askUrl(
              id.toString(),
              agent,
              message,
              params.path("url").asText(),
              result -> respond(id, result));
      default -> respond(id, Json.object().put("action", "decline"));
    }
  }

  /** Cursor's plan is only in this request, and is lost if that is refused as unknown. */
  private void askAboutPlan(JsonNode id, JsonNode params) {
    narrator.endMessage();
    narrator.said(params.path("plan").asText(""));
    asks.ask(
        id.toString(),
        ours -> InteractionRequested.permission(ours, "this plan", null, params),
        answer -> {
          noteDenial("to follow the plan", answer);
          String verdict =
              switch (answer.decision()) {
                case ALLOW -> "accepted";
                case DENY -> "rejected";
                case CANCELLED -> "cancelled";
              };
          respond(id, outcome(Json.object().put("outcome", verdict)));
        });
  }

  private void noteDenial(String subject, InteractionResolved answer) {
    if (answer.decision() == Decision.DENY) {
      denials.add(subject, answer.message());
    }
  }

  private static ObjectNode outcome(ObjectNode outcome) {
    return Json.object().set("outcome", outcome);
  }

  private void respond(JsonNode id, ObjectNode result) {
    unanswered.remove(id);
    rpc.respond(id, result);
  }
}
