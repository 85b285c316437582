package dev.drover.launcher.reference;

import static dev.drover.launcher.reference.Markdown.code;
import static dev.drover.launcher.reference.Markdown.link;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes events.md from the event schemas of openapi.json. */
final class EventsPage {
  private static final String ENVELOPE = "The envelope";
  private static final String INTRODUCTION =
      """
      Every type of event that a session's log can hold, with the fields of its `data`. [API](api.md#events) explains how
      to read and follow events, and [Kafka topics](topics.md) how they are stored.

      A field in **bold** is always present. Ignore types and fields that you do not know, because later releases add more.
      """;

  /** A heading, and the first words of its types. The last group takes every other type. */
  private record Group(String heading, String prefixes) {}

  private static final List<Group> GROUPS =
      List.of(
          new Group("Sessions", "session|rewind|control"),
          new Group("Prompts and turns", "prompt|turn|check"),
          new Group(
              "What the agent says and does",
              "message|reasoning|tool|file|plan|media|job|output|native"),
          new Group("Approvals and questions", "interaction"),
          new Group("The state of the agent", "agent|conversation|context|mcp"),
          new Group("Workspaces and channels", "workspace|checkpoint|channel"),
          new Group("Usage, limits and notices", "\\w+"));

  private EventsPage() {}

  /** Where this page has each schema, for a page that reaches it as {@code file}. */
  static Map<String, String> addresses(JsonNode openapi, String file) {
    Map<String, String> addresses = new HashMap<>();
    addresses.put("Event", file + Markdown.anchor(ENVELOPE));
    schemaNames(openapi).forEach((type, name) -> addresses.put(name, file + Markdown.anchor(type)));
    return addresses;
  }

  /** {@code inRoutes} has the anchors of the objects that routes.md lists. */
  static String text(JsonNode openapi, Map<String, String> inRoutes) {
    Markdown page =
        new Markdown("Events", "the records of Payload.java and their Javadoc", INTRODUCTION);
    JsonNode named = openapi.at("/components/schemas");
    Map<String, String> elsewhere = addresses(openapi, "");
    inRoutes.forEach((name, anchor) -> elsewhere.put(name, "routes.md" + anchor));
    SchemaTables tables = new SchemaTables(page, named, elsewhere);

    page.section(ENVELOPE);
    page.text(Markdown.prose(named.at("/Event/description").asText()));
    page.table(SchemaTables.HEADER, tables.rows(named.at("/Event/oneOf/1"), ""));
    Map<String, String> left = schemaNames(openapi);
    for (Group group : GROUPS) {
      List<String> types =
          left.keySet().stream()
              .filter(type -> type.matches("(" + group.prefixes() + ")(\\..*)?"))
              .toList();
      page.section(group.heading());
      page.text(types.stream().map(type -> link(code(type), type)).collect(joining(" · ")));
      for (String type : types) {
        page.entry(code(type));
        tables.object(named.get(left.remove(type)));
      }
    }
    tables.listLinked();
    return page.toString();
  }

  /** The name of the schema of each type's data. */
  private static Map<String, String> schemaNames(JsonNode openapi) {
    Map<String, String> names = new LinkedHashMap<>();
    for (JsonNode event : openapi.at("/components/schemas/KnownEvent/oneOf")) {
      names.put(event.get("title").asText(), SchemaTables.nameOf(event.at("/properties/data")));
    }
    return names;
  }
}
