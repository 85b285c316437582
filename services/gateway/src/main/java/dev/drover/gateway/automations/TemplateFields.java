package dev.drover.gateway.automations;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.automations.Planner.Filler;
import dev.drover.gateway.automations.Planner.Place;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Says which fields of an automation are templates. No other field sees anything of an event. */
final class TemplateFields {
  private static final Map<String, Place> PLACES = places();
  private static final Pattern NAMES_AN_EVENT = Pattern.compile("\\{\\{\\s*(event|forge)\\b");

  private static final Pattern NAMES_FORGE = Pattern.compile("\\{\\{[^{}]{0,2048}\\bforge\\.");

  private TemplateFields() {}

  /** A copy, with each template replaced by what the filler gives. */
  static Automation fill(Automation automation, Filler filler) {
    ObjectNode json = Json.tree(automation).deepCopy();
    PLACES.forEach(
        (field, place) -> {
          JsonPointer pointer = JsonPointer.compile("/" + field.replace('.', '/'));
          JsonNode template = json.at(pointer);
          if (template.isTextual()) {
            String text = filler.fill(field, template.asText(), place);
            json.withObject(pointer.head())
                .put(
                    pointer.last().getMatchingProperty(),
                    text.isBlank() && place.hasDefault() ? null : text);
          }
        });
    return Json.convert(json, Automation.class);
  }

  /** Whether a template names {@code forge}, whose fields are empty when there is no event. */
  static boolean namesForge(Automation automation) {
    return NAMES_FORGE.matcher(Json.text(automation.withDescription(null))).find();
  }

  /** Refuses a field that was written as a template, and is none. */
  static void checkOthers(Automation automation) {
    check("", Json.tree(fill(automation.withDescription(null), (field, template, place) -> "")));
  }

  private static void check(String field, JsonNode value) {
    if (value.isTextual() && NAMES_AN_EVENT.matcher(value.asText()).find()) {
      throw Problem.invalid(
          "'%s' is no template, so that no delivery can change it. Only the prompt, the titles and the texts of 'publish' are."
              .formatted(Text.oneLine(field, 100)));
    }
    value
        .properties()
        .forEach(
            each -> check((field.isEmpty() ? "" : field + ".") + each.getKey(), each.getValue()));
    for (int i = 0; value.isArray() && i < value.size(); i++) {
      check(field + "[" + i + "]", value.get(i));
    }
  }

  private static Map<String, Place> places() {
    Map<String, Place> places = new LinkedHashMap<>();
    for (String at : List.of("", "batch.")) {
      places.put(at + "task.payload", Place.PROMPT);
      places.put(at + "task.payload.prompt", Place.PROMPT);
      places.put(at + "task.payload.text", Place.PROMPT);
      places.put(at + "task.title", Place.TITLE);
      places.put(at + "publish.branch", Place.BRANCH);
      places.put(at + "publish.message", Place.LINE);
      places.put(at + "publish.pullRequest.title", Place.TITLE);
      places.put(at + "publish.pullRequest.body", Place.PAGE);
    }
    places.put("batch.title", Place.TITLE);
    return places;
  }
}
