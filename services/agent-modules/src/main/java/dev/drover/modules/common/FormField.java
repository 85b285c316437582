package dev.drover.modules.common;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.InteractionRequested.Question;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One property of an MCP form's schema: its question, and the JSON value of an answer. */
record FormField(String name, JsonNode schema, boolean required) {
  private static final Set<String> TYPED = Set.of("number", "integer", "boolean");
  private static final Pattern WHOLE_NUMBER = Pattern.compile("[-+]?\\d{1,18}");
  private static final Pattern SECRET_WORD =
      Pattern.compile(
          "(?i)pass(word|wd|phrase|code)|\\b(secret|token|credentials?|pin|otp|cvv|(api|access|private) ?key)\\b");

  /** Says what does not fit. It never quotes an answer, which may be secret. */
  static final class Mismatch extends Exception {
    private static final long serialVersionUID = 1;

    Mismatch(String sentence) {
      super(sentence);
    }
  }

  /** Leaves out an optional field that cannot be asked for, such as a nested object. */
  static List<FormField> allOf(JsonNode form) throws Mismatch {
    Set<String> required =
        form.path("required").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    List<FormField> fields = new ArrayList<>();
    for (Map.Entry<String, JsonNode> property : form.path("properties").properties()) {
      FormField field =
          new FormField(
              property.getKey(), property.getValue(), required.contains(property.getKey()));
      if (field.isList() || field.type().equals("string") || TYPED.contains(field.type())) {
        fields.add(field);
      } else if (field.required()) {
        throw field.mismatch("has a type that a form cannot ask for");
      }
    }
    return fields;
  }

  Question question() {
    Map<String, String> titles = titlesByOption();
    List<String> options =
        type().equals("boolean") ? List.of("true", "false") : List.copyOf(titles.keySet());
    titles.entrySet().removeIf(option -> option.getValue().equals(option.getKey()));
    return new Question(
        name,
        text(),
        options,
        isList(),
        titles,
        TYPED.contains(type()) ? type() : null,
        !options.isEmpty(),
        !required || schema.hasNonNull("default"),
        isSecret());
  }

  /** Empty if the field is optional, has no default, and was left out. */
  Optional<JsonNode> value(List<String> answer) throws Mismatch {
    List<String> given = answer.stream().filter(text -> !text.isEmpty()).toList();
    if (given.isEmpty()) {
      if (required && !schema.hasNonNull("default")) {
        throw mismatch("needs an answer");
      }
      return Optional.ofNullable(schema.get("default")).filter(value -> !value.isNull());
    }
    Set<String> options = titlesByOption().keySet();
    if (!options.isEmpty() && !options.containsAll(given)) {
      throw mismatch("takes only its options");
    }
    if (isList()) {
      List<String> chosen = given.stream().distinct().toList();
      checkRange(chosen.size(), "minItems", "maxItems", " choices");
      return Optional.of(Json.tree(chosen));
    }
    if (given.size() > 1) {
      throw mismatch("takes one answer");
    }
    String text = given.get(0);
    return Optional.of(
        switch (type()) {
          case "boolean" -> truth(text.strip());
          case "number", "integer" -> number(text.strip());
          default -> {
            checkRange(
                text.codePointCount(0, text.length()), "minLength", "maxLength", " characters");
            yield TextNode.valueOf(text);
          }
        });
  }

  private JsonNode truth(String text) throws Mismatch {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes" -> BooleanNode.TRUE;
      case "false", "no" -> BooleanNode.FALSE;
      default -> throw mismatch("takes true or false");
    };
  }

  private JsonNode number(String text) throws Mismatch {
    JsonNode number;
    if (WHOLE_NUMBER.matcher(text).matches()) {
      number = LongNode.valueOf(Long.parseLong(text));
    } else if (type().equals("integer")) {
      throw mismatch("takes a whole number");
    } else if (text.matches("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?")
        && Double.isFinite(Double.parseDouble(text))) {
      number = DoubleNode.valueOf(Double.parseDouble(text));
    } else {
      throw mismatch("takes a number");
    }
    checkRange(number.asDouble(), "minimum", "maximum", "");
    return number;
  }

  private void checkRange(double size, String least, String most, String unit) throws Mismatch {
    if (schema.path(least).isNumber() && size < schema.path(least).asDouble()) {
      throw mismatch("takes at least " + shown(schema.path(least)) + unit);
    }
    if (schema.path(most).isNumber() && size > schema.path(most).asDouble()) {
      throw mismatch("takes at most " + shown(schema.path(most)) + unit);
    }
  }

  /** MCP lists options as {@code enum}, with or without {@code enumNames}, or as constants. */
  private Map<String, String> titlesByOption() {
    JsonNode list = type().equals("array") ? schema.path("items") : schema;
    Map<String, String> titles = new LinkedHashMap<>();
    for (int i = 0; i < list.path("enum").size(); i++) {
      String option = list.path("enum").path(i).asText();
      titles.put(option, list.path("enumNames").path(i).asText(option));
    }
    for (JsonNode constant : list.has("oneOf") ? list.path("oneOf") : list.path("anyOf")) {
      if (constant.hasNonNull("const")) {
        String option = constant.path("const").asText();
        titles.put(option, constant.path("title").asText(option));
      }
    }
    return titles;
  }

  private String text() {
    String description = schema.path("description").asText("");
    List<String> hints = new ArrayList<>();
    for (String hint : List.of("format", "minimum", "maximum", "default")) {
      if (schema.hasNonNull(hint) && !isSecret()) {
        hints.add(hint + ": " + shown(schema.path(hint)));
      }
    }
    return label()
        + (description.isBlank() ? "" : ": " + description)
        + (hints.isEmpty() ? "" : " (" + String.join(", ", hints) + ")");
  }

  /** MCP has no mark for a secret, as it forbids asking for one in a form. Servers do ask. */
  private boolean isSecret() {
    String words = (name + " " + label()).replaceAll("(?<=[a-z])(?=[A-Z])|[_-]", " ");
    return schema.path("format").asText().equals("password")
        || schema.path("writeOnly").asBoolean()
        || (type().equals("string")
            && titlesByOption().isEmpty()
            && SECRET_WORD.matcher(words).find());
  }

  private boolean isList() {
    return type().equals("array") && !titlesByOption().isEmpty();
  }

  private String type() {
    return schema.path("type").asText("string");
  }

  private String label() {
    String title = schema.path("title").asText("");
    return title.isBlank() ? name : title;
  }

  private Mismatch mismatch(String problem) {
    return new Mismatch("The field '%s' %s.".formatted(Text.oneLine(label(), 100), problem));
  }

  private static String shown(JsonNode value) {
    if (value.isNumber()) {
      return value.asText().replaceFirst("\\.0$", "");
    }
    return value.isTextual() ? value.asText() : value.toString();
  }
}
