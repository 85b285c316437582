package dev.drover.launcher.reference;

import static dev.drover.launcher.reference.Markdown.code;
import static dev.drover.launcher.reference.Markdown.prose;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Writes JSON schemas as tables of fields on one page. A named schema is written only once. */
final class SchemaTables {
  static final List<String> HEADER = List.of("Field", "Type", "Description");

  private final Markdown page;
  private final JsonNode named;
  private final Map<String, String> elsewhere;
  private final TreeSet<String> linked = new TreeSet<>();

  /** {@code elsewhere} has the address of each named schema that is not to be listed here. */
  SchemaTables(Markdown page, JsonNode named, Map<String, String> elsewhere) {
    this.page = page;
    this.named = named;
    this.elsewhere = elsewhere;
  }

  /** The name that a schema refers to, or the empty string. */
  static String nameOf(JsonNode schema) {
    return schema.path("$ref").asText().replaceFirst(".*/", "");
  }

  /** Writes an object's description and fields in place. */
  void object(JsonNode schema) {
    page.text(prose(schema.path("description").asText()));
    page.table(HEADER, rows(schema, ""));
  }

  /** A row for each field. The fields of an object that has no name follow their parent's row. */
  List<List<String>> rows(JsonNode object, String prefix) {
    List<List<String>> rows = new ArrayList<>();
    for (Map.Entry<String, JsonNode> field : object.path("properties").properties()) {
      String name = prefix + field.getKey();
      JsonNode schema = field.getValue();
      boolean required =
          object.path("required").valueStream().anyMatch(n -> n.asText().equals(field.getKey()));
      rows.add(row(name, schema, required, schema.path("description").asText()));
      rows.addAll(rows(schema, name + "."));
      rows.addAll(rows(schema.path("items"), name + "[]."));
      rows.addAll(rows(schema.path("additionalProperties"), name + ".*."));
    }
    return rows;
  }

  List<String> row(String name, JsonNode schema, boolean required, String description) {
    StringBuilder text = new StringBuilder(prose(description));
    Map<String, String> labels =
        Map.of("minimum", "At least", "maximum", "At most", "default", "Default:");
    for (String keyword : List.of("minimum", "maximum", "default")) {
      if (schema.has(keyword)) {
        text.append(" %s %s.".formatted(labels.get(keyword), code(schema.get(keyword).asText())));
      }
    }
    return List.of(required ? "**" + code(name) + "**" : code(name), type(schema), text.toString());
  }

  String type(JsonNode schema) {
    String name = nameOf(schema);
    if (!name.isEmpty()) {
      if (!elsewhere.containsKey(name)) {
        linked.add(name);
      }
      return "[%s](%s)"
          .formatted(name, elsewhere.getOrDefault(name, Markdown.anchor(heading(name))));
    } else if (schema.has("enum")) {
      return schema
          .get("enum")
          .valueStream()
          .map(value -> code(value.asText()))
          .collect(joining(", "));
    } else if (schema.has("oneOf")) {
      return schema.get("oneOf").valueStream().map(this::type).collect(joining(" or "));
    } else if (schema.has("items")) {
      return "list of " + type(schema.get("items"));
    } else if (schema.path("additionalProperties").isObject()) {
      return "map of " + type(schema.get("additionalProperties"));
    } else if (schema.path("format").asText().equals("date-time")) {
      return "time";
    } else if (schema.has("examples")) {
      // Only a duration has an example. A wait may also be a boolean.
      return schema.path("type").isArray() ? "boolean or duration" : "duration";
    }
    return schema.path("type").asText("any JSON");
  }

  /** Lists every named schema that the page has linked to, and returns the anchor of each. */
  Map<String, String> listLinked() {
    for (int known = -1; known != linked.size(); ) {
      known = linked.size();
      List.copyOf(linked).forEach(name -> rows(named.get(name), ""));
    }
    Map<String, String> anchors = new HashMap<>();
    page.section("Objects");
    for (String name : List.copyOf(linked)) {
      page.entry(heading(name));
      object(named.get(name));
      anchors.put(name, Markdown.anchor(heading(name)));
    }
    return anchors;
  }

  private static String heading(String name) {
    return name + " object";
  }
}
