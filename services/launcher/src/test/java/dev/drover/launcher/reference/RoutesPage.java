package dev.drover.launcher.reference;

import static dev.drover.launcher.reference.Markdown.code;
import static dev.drover.launcher.reference.Markdown.link;
import static dev.drover.launcher.reference.Markdown.prose;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Operation.Trait;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.face.ApiTable;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes routes.md from the table of operations, and from the contracts that hold its Javadoc. */
final class RoutesPage {
  private static final String INTRODUCTION =
      """
      Every operation of the API, with its REST route, its WebSocket `op` and its method in the gRPC service
      `drover.v1.Sessions`. [API](api.md) explains what they share: tokens, errors, idempotency and streams.
      [Events](events.md) lists what a session's log holds.

      A field in **bold** is required in a request, or always present in a reply. A `duration` is a string such as `30m`,
      and a `time` is an RFC 3339 string. Path parameters are listed only where they need an explanation.
      """;

  private final Markdown page =
      new Markdown(
          "Routes", "the table of operations and the Javadoc of its records", INTRODUCTION);
  private final JsonNode openapi;
  private final JsonNode frames;
  private final SchemaTables tables;
  private final Map<String, String> objects;

  RoutesPage(JsonNode openapi, JsonNode socketSchema) {
    this.openapi = openapi;
    this.frames = socketSchema.get("$defs");
    tables =
        new SchemaTables(
            page, openapi.at("/components/schemas"), EventsPage.addresses(openapi, "events.md"));
    openapi.get("tags").forEach(this::group);
    socketFrames();
    rights();
    errors();
    objects = tables.listLinked();
  }

  String text() {
    return page.toString();
  }

  /** The anchor of each object that the page lists. */
  Map<String, String> objects() {
    return objects;
  }

  private void group(JsonNode tag) {
    List<Operation<?, ?>> operations =
        ApiTable.all().stream()
            .filter(operation -> operation.route() != null)
            .filter(operation -> contractOf(operation).at("/tags/0").equals(tag.get("name")))
            .toList();
    page.section(tag.get("name").asText());
    page.text(prose(tag.get("description").asText()));
    if (operations.size() > 1) {
      page.table(
          List.of("Route", "Purpose"),
          operations.stream()
              .map(each -> List.of(link(code(title(each)), title(each)), prose(each.summary())))
              .toList());
    }
    operations.forEach(this::operation);
  }

  private void operation(Operation<?, ?> operation) {
    JsonNode contract = contractOf(operation);
    page.entry(code(title(operation)));
    page.text(prose(operation.summary() + ". " + contract.path("description").asText()));
    page.text(facts(operation));
    List<List<String>> parameters = new ArrayList<>();
    for (JsonNode parameter : contract.path("parameters")) {
      String place = parameter.path("in").asText();
      String description = parameter.path("description").asText();
      if (parameter.has("name") && !(place.equals("path") && description.isEmpty())) {
        List<String> row =
            new ArrayList<>(
                tables.row(
                    parameter.get("name").asText(),
                    parameter.get("schema"),
                    parameter.path("required").asBoolean(),
                    description));
        row.add(1, place);
        parameters.add(row);
      }
    }
    page.table(List.of("Parameter", "In", "Type", "Description"), parameters);
    if (contract.has("requestBody")) {
      message("**Body:**", contract.get("requestBody"));
    }
    for (Map.Entry<String, JsonNode> reply : contract.get("responses").properties()) {
      if (!reply.getKey().equals("default")) {
        message("**Reply " + reply.getKey() + ":**", reply.getValue());
      }
    }
  }

  private static String facts(Operation<?, ?> operation) {
    List<String> facts = new ArrayList<>();
    facts.add("Right: " + link(code(nameOf(operation.right())), "Rights"));
    if (operation.is(Trait.IDEMPOTENT)) {
      facts.add("Takes an [idempotency key](api.md#repeating-a-request)");
    }
    if (operation.is(Trait.REPORTS_PROGRESS)) {
      facts.add("[Reports progress](long-requests.md)");
    }
    if (operation.is(Trait.FOR_AGENTS)) {
      facts.add("Open to [delegating agents](../guides/mcp.md)");
    }
    facts.add("WebSocket: " + (operation.handler() == null ? "none" : code(operation.name())));
    facts.add("gRPC: " + (operation.rpc() == null ? "none" : code(operation.rpc())));
    return String.join(" · ", facts);
  }

  /** A body or a reply. An object that nothing else uses is written in place. */
  private void message(String label, JsonNode message) {
    JsonNode schema = message.at("/content/application~1json/schema");
    String name = SchemaTables.nameOf(schema);
    boolean isShared =
        !name.isEmpty()
            && openapi.findValues("$ref").stream().filter(schema.get("$ref")::equals).count() > 1;
    JsonNode inPlace =
        name.isEmpty() || isShared ? schema : openapi.at("/components/schemas/" + name);
    String forms =
        message
            .path("content")
            .propertyStream()
            .map(Map.Entry::getKey)
            .map(
                type ->
                    !type.equals("application/json")
                        ? code(type)
                        : isShared ? tables.type(schema) : "JSON")
            .collect(joining(" or "));
    page.text(
        Stream.of(
                label,
                (forms.isEmpty() ? "no body" : forms) + ".",
                prose(message.path("description").asText().replace("It has succeeded.", "")),
                prose(inPlace.path("description").asText()))
            .filter(part -> !part.isEmpty())
            .collect(joining(" ")));
    page.table(SchemaTables.HEADER, tables.rows(inPlace, ""));
  }

  private void socketFrames() {
    page.section("WebSocket frames");
    page.text(
        "These frames have no route. A client's frame may also have a `ref` of any type, which the reply repeats."
            + " See [WebSocket](api.md#websocket).");
    for (JsonNode frame : frames.at("/fromClient/oneOf")) {
      String op = frame.at("/properties/op/const").asText();
      if (ApiTable.all().stream()
          .noneMatch(each -> each.name().equals(op) && each.route() != null)) {
        ObjectNode own = frame.deepCopy();
        own.withObjectProperty("properties").remove("ref");
        frame("Client frame " + code(op), own);
      }
    }
    for (JsonNode frame : frames.at("/fromServer/oneOf")) {
      if (frame.has("properties")) {
        frame("Gateway frame " + code(frame.at("/properties/op/const").asText()), frame.deepCopy());
      }
    }
  }

  private void frame(String heading, ObjectNode frame) {
    frame.withObjectProperty("properties").remove("op");
    page.entry(heading);
    tables.object(frame);
  }

  private void rights() {
    page.section("Rights");
    page.text(
        "An admin has every right. [Users and access](../operating/access.md) explains roles and sharing.");
    page.table(
        List.of("Right", "Least role", "Meaning"),
        Stream.of(Right.values())
            .map(
                right ->
                    List.of(
                        code(nameOf(right)),
                        right == Right.NONE ? "" : right.role().toString(),
                        prose(openapi.get("x-rights").get(nameOf(right)).asText())))
            .toList());
  }

  private void errors() {
    Map<Integer, List<String>> codes = new TreeMap<>();
    for (ErrorCode error : ErrorCode.values()) {
      codes
          .computeIfAbsent(ErrorCode.httpStatusOf(error.toString()), status -> new ArrayList<>())
          .add(code(error));
    }
    page.section("Error codes");
    page.text(
        "A failed request gets a %s with one of these codes. Most codes of status 500 describe a failed turn or a"
                .formatted(
                    tables.type(openapi.at("/components/responses/Problem").findValue("schema")))
            + " service that cannot start. Plugins and later releases may add codes. See [Errors](api.md#errors).");
    page.table(
        List.of("Status", "Codes"),
        codes.entrySet().stream()
            .map(each -> List.of(each.getKey().toString(), String.join(", ", each.getValue())))
            .toList());
  }

  private JsonNode contractOf(Operation<?, ?> operation) {
    return openapi
        .path("paths")
        .path(operation.route().path())
        .required(operation.route().method().name().toLowerCase(Locale.ROOT));
  }

  private static String title(Operation<?, ?> operation) {
    return operation.route().method() + " " + operation.route().path();
  }

  private static String nameOf(Right right) {
    return right.name().toLowerCase(Locale.ROOT);
  }
}
