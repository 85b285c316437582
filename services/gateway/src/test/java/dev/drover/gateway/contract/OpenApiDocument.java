package dev.drover.gateway.contract;

import static dev.drover.gateway.contract.JsonSchemas.typed;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.face.FaceOperations;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.McpHeaders;
import dev.drover.model.internal.Schema;
import dev.drover.model.json.Json;
import io.vertx.core.http.HttpMethod;
import java.lang.reflect.Field;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes openapi.json from the operations that have a route. */
final class OpenApiDocument {
  private static final String JSON = "application/json";
  private static final String PROBLEM = "application/problem+json";
  private static final String BYTES = "application/octet-stream";

  private static final String SKELETON =
      """
      {"openapi": "3.1.0",
       "info": {"title": "Drover", "version": "1",
                "description": "Coding agents as durable remote sessions."},
       "servers": [{"url": "/"}],
       "security": [{"token": []}],
       "tags": [],
       "paths": {},
       "components": {
         "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
         "parameters": {"key": {
           "name": "Idempotency-Key", "in": "header", "schema": {"type": "string", "maxLength": 255},
           "description": "For 24 hours, a repeat gets the first answer on any gateway. \
      The same key with another body gets 422."}},
         "responses": {"Problem": {"description": "A refusal or a failure."}}}}
      """;

  private final Javadocs javadocs = new Javadocs();
  private final JsonSchemas schemas;

  private OpenApiDocument(List<Operation<?, ?>> operations) {
    schemas = new JsonSchemas("#/components/schemas/", operations);
  }

  static ObjectNode of(List<Operation<?, ?>> operations) {
    OpenApiDocument writer = new OpenApiDocument(operations);
    ObjectNode document = Json.parseObject(SKELETON.getBytes(UTF_8));
    operations.stream()
        .filter(operation -> operation.route() != null)
        .sorted(
            Comparator.<Operation<?, ?>, String>comparing(operation -> operation.route().path())
                .thenComparing(OpenApiDocument::methodOf))
        .forEach(
            operation ->
                document
                    .withObjectProperty("paths")
                    .withObjectProperty(operation.route().path())
                    .set(methodOf(operation), writer.describe(operation)));
    operations.stream()
        .flatMap(operation -> ApiTable.declarationOf(operation).stream())
        .map(Field::getDeclaringClass)
        .distinct()
        .forEach(feature -> document.withArrayProperty("tags").add(writer.tagOf(feature)));
    for (Right right : Right.values()) {
      document
          .withObjectProperty("x-rights")
          .put(nameOf(right), writer.javadocs.of(Right.class, right.name()));
    }
    addContent(
        document.withObject("/components/responses/Problem"),
        PROBLEM,
        writer.schemas.of(Envelopes.Problem.class));
    document.withObject("/components/schemas").setAll(writer.schemas.named());
    return document;
  }

  private ObjectNode describe(Operation<?, ?> operation) {
    ObjectNode json =
        Json.object().put("operationId", operation.name()).put("summary", operation.summary());
    ApiTable.declarationOf(operation).ifPresent(constant -> addJavadoc(json, constant));
    json.put("x-right", nameOf(operation.right()));
    if (operation.right() == Right.NONE) {
      json.putArray("security");
    }
    addRequest(json, operation);
    ObjectNode responses = json.putObject("responses");
    responses.set(String.valueOf(operation.route().status()), success(operation));
    addWhatOnlyHttpHas(json, operation.name());
    responses.putObject("default").put("$ref", "#/components/responses/Problem");
    return json;
  }

  private void addJavadoc(ObjectNode json, Field constant) {
    String description = javadocs.of(constant.getDeclaringClass(), constant.getName());
    if (!description.isEmpty()) {
      json.put("description", description);
    }
    json.putArray("tags").add(tagOf(constant.getDeclaringClass()).get("name"));
  }

  /** The Javadoc of a feature's class is a heading, and then at least one more sentence. */
  private ObjectNode tagOf(Class<?> feature) {
    String[] parts = javadocs.of(feature).split("\\. ", 2);
    if (parts.length < 2) {
      throw new IllegalArgumentException(
          feature + " needs Javadoc such as: Teams. A team has members.");
    }
    return Json.object().put("name", parts[0]).put("description", parts[1]);
  }

  private static String nameOf(Right right) {
    return right.name().toLowerCase(Locale.ROOT);
  }

  private void addRequest(ObjectNode json, Operation<?, ?> operation) {
    boolean hasQuery =
        operation.route().method().equals(HttpMethod.GET)
            || operation.equals(FaceOperations.UPLOAD);
    List<String> inPath = operation.pathParameters();
    List<WireField> fields = WireField.of(operation.request());
    for (WireField field : fields) {
      if (inPath.contains(field.name())) {
        addParameter(json, field.name(), "path", schemas.parameter(field)).put("required", true);
      } else if (hasQuery) {
        addParameter(json, field.name(), "query", schemas.parameter(field))
            .put("required", field.mustBeGiven());
      }
    }
    if (operation.is(Operation.Trait.IDEMPOTENT)) {
      json.withArrayProperty("parameters").addObject().put("$ref", "#/components/parameters/key");
    }
    List<WireField> body = fields.stream().filter(field -> !inPath.contains(field.name())).toList();
    if (!hasQuery && !body.isEmpty()) {
      Optional<WireField> wrapped = wrappedBody(operation);
      boolean isRequired =
          body.stream().anyMatch(WireField::mustBeGiven)
              || wrapped.flatMap(WireField::declared).filter(Schema::required).isPresent();
      Class<?> record =
          wrapped.<Class<?>>map(field -> field.type().getRawClass()).orElse(operation.request());
      addContent(
          json.putObject("requestBody").put("required", isRequired),
          JSON,
          schemas.of(record, body));
    }
  }

  /** A request that only adds the path's parameters to an unwrapped record has that as its body. */
  private static Optional<WireField> wrappedBody(Operation<?, ?> operation) {
    List<WireField> others =
        Stream.of(operation.request().getRecordComponents())
            .map(WireField::new)
            .filter(field -> !operation.pathParameters().contains(field.name()))
            .toList();
    return others.stream().filter(field -> others.size() == 1 && field.isUnwrapped()).findFirst();
  }

  private ObjectNode success(Operation<?, ?> operation) {
    ObjectNode response = Json.object().put("description", "It has succeeded.");
    if (operation.reply() == NoFields.class) {
      return response;
    }
    List<String> types = operation.mediaTypes().isEmpty() ? List.of(JSON) : operation.mediaTypes();
    if (operation.reply() == Blob.class && !types.contains(JSON) && operation.handler() != null) {
      response.put("description", "The file. Over a WebSocket or gRPC, a blob of it.");
    }
    for (String type : types) {
      addContent(
          response,
          type,
          switch (type) {
            case JSON ->
                operation.reply() == JsonNode.class
                    ? typed("object")
                    : schemas.of(operation.reply());
            case BYTES -> binary();
            default -> typed("string");
          });
    }
    return response;
  }

  /** Bodies, headers and statuses that the HTTP face handles itself, so that no record has them. */
  private void addWhatOnlyHttpHas(ObjectNode json, String operation) {
    switch (operation) {
      case "upload" ->
          addContent(json.putObject("requestBody").put("required", true), BYTES, binary());
      case "hook" ->
          addContent(
              json.putObject("requestBody").put("required", true),
              JSON,
              typed("object").put("description", "The event, of at most 512 KiB."));
      case "mcp" -> {
        addContent(
            json.putObject("requestBody").put("required", true),
            JSON,
            typed("object").put("description", "One JSON-RPC message."));
        describeStatus(json, 200, "The answer to a request.");
        describeStatus(json, 202, "A notification was taken.");
        describeStatus(json, 400, "The message, its revision or one of MCP's headers is wrong.");
        describeStatus(json, 404, "Since MCP 2026-07-28: there is no such method.");
        for (String status : List.of("400", "404")) {
          addContent(
              json.withObject("/responses/" + status),
              JSON,
              typed("object").put("description", "A JSON-RPC error."));
        }
        addContent(json.withObject("/responses/400"), PROBLEM, schemas.of(Envelopes.Problem.class));
        for (String header : List.of(McpHeaders.VERSION, McpHeaders.METHOD, McpHeaders.NAME)) {
          addParameter(json, header, "header", typed("string"))
              .put("description", "Since MCP 2026-07-28, it must repeat what the body says.");
        }
      }
      case "events" -> {
        addParameter(json, "Last-Event-ID", "header", typed("string"))
            .put("description", "For a stream: replaces `after` and `tail`.");
        describeStatus(
            json,
            200,
            "A page; or, with `Accept: text/event-stream`, a stream that ends after `session.stopped`.");
        describeStatus(
            json, 204, "For a stream: the session has stopped, and no event follows the cursor.");
      }
      default -> {}
    }
  }

  private static void describeStatus(ObjectNode json, int status, String description) {
    json.withObjectProperty("responses")
        .withObjectProperty(String.valueOf(status))
        .put("description", description);
  }

  private static ObjectNode addParameter(
      ObjectNode json, String name, String in, ObjectNode schema) {
    ObjectNode parameter = json.withArrayProperty("parameters").addObject();
    parameter.put("name", name).put("in", in);
    if (schema.has("description")) {
      parameter.set("description", schema.remove("description"));
    }
    return parameter.set("schema", schema);
  }

  private static void addContent(ObjectNode message, String mediaType, ObjectNode schema) {
    message.withObjectProperty("content").putObject(mediaType).set("schema", schema);
  }

  private static ObjectNode binary() {
    return typed("string").put("format", "binary");
  }

  private static String methodOf(Operation<?, ?> operation) {
    return operation.route().method().name().toLowerCase(Locale.ROOT);
  }
}
