package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.protocol.Asks;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Translates the two ways in which Codex's model asks a person, and the answers back. */
final class Questions {
  private final Asks asks;

  Questions(Asks asks) {
    this.asks = asks;
  }

  /** Asks the questions of a tool call, which waits for the reply. */
  void ask(String request, JsonNode params, Consumer<JsonNode> reply) {
    List<Question> questions =
        params.path("questions").valueStream().map(Questions::question).toList();
    asks.ask(
        request,
        ours -> InteractionRequested.questions(ours, params.path("itemId").textValue(), questions),
        answer -> {
          ObjectNode result = Json.object();
          ObjectNode answers = result.putObject("answers");
          answer
              .answers()
              .forEach(
                  (question, chosen) ->
                      answers.putObject(question).set("answers", Json.tree(chosen)));
          reply.accept(result);
        });
  }

  /**
   * Asks the questions that come in a message, and do not block Codex.
   *
   * @param reply takes the answers as a user would type them, or nothing if they were refused
   */
  void askAside(JsonNode message, Consumer<Optional<String>> reply) {
    List<Question> questions = new ArrayList<>();
    for (JsonNode asked : message.path("questions")) {
      questions.add(
          new Question(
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

  private static Question question(JsonNode asked) {
    Map<String, String> descriptions = new LinkedHashMap<>();
    for (JsonNode option : asked.path("options")) {
      String description = option.path("description").asText("");
      if (!description.isBlank()) {
        descriptions.put(option.path("label").asText(), description);
      }
    }
    return new Question(
            asked.path("id").asText(),
            asked.path("question").asText(),
            asked.path("options").findValuesAsText("label"),
            false)
        .withDescriptions(descriptions)
        .secret(asked.path("isSecret").asBoolean());
  }

  private static Optional<String> asTyped(
      List<Question> questions, Map<String, List<String>> answers) {
    List<String> lines = new ArrayList<>();
    for (Question question : questions) {
      List<String> chosen = answers.get(question.id());
      if (chosen != null) {
        lines.add(question.text() + " " + String.join(", ", chosen));
      }
    }
    return lines.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", lines));
  }
}
