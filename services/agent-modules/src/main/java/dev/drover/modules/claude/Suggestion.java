package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.event.Payload.InteractionRequested.Choice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A wider permission that the CLI suggests, as an option of an approval.
 *
 * @param update what the CLI is told if a person chooses it. It never names a file of settings.
 */
record Suggestion(Choice choice, ObjectNode update) {
  private static final String KIND = "allow_always";

  /** Only those that say more than "this call again", which Drover offers for every agent. */
  static List<Suggestion> allIn(JsonNode request) {
    // Accepting edits would not spare a command, or a write that has its own reason to be asked.
    boolean isPlainEdit =
        Content.kindOf(request.path("tool_name").asText()).equals("edit")
            && !request.hasNonNull("decision_reason");
    List<Suggestion> found = new ArrayList<>();
    for (JsonNode suggested : request.path("permission_suggestions")) {
      String type = suggested.path("type").asText();
      String rules = rulesOf(suggested);
      if (type.equals("setMode")
          && suggested.path("mode").asText().equals("acceptEdits")
          && isPlainEdit) {
        found.add(
            of(
                suggested,
                new Choice(
                    "accept_edits",
                    KIND,
                    "Allow, and accept edits from now on",
                    "Switches to the mode acceptEdits, which edits the workspace without asking.")));
      } else if (type.equals("addRules")
          && suggested.path("behavior").asText().equals("allow")
          && rules.contains("*")) {
        found.add(
            of(
                suggested,
                new Choice(
                    "allow_pattern_" + (found.size() + 1),
                    KIND,
                    "Allow " + rules,
                    "Whatever matches runs without asking, until the agent's process ends.")));
      }
    }
    return found;
  }

  private static Suggestion of(JsonNode suggested, Choice choice) {
    return new Suggestion(choice, suggested.<ObjectNode>deepCopy().put("destination", "session"));
  }

  private static String rulesOf(JsonNode suggested) {
    return suggested
        .path("rules")
        .valueStream()
        .map(
            rule ->
                rule.path("toolName").asText()
                    + (rule.hasNonNull("ruleContent")
                        ? "(" + rule.path("ruleContent").asText() + ")"
                        : ""))
        .collect(Collectors.joining(", "));
  }
}
