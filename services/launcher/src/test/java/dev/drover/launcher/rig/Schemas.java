package dev.drover.launcher.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.drover.gateway.face.http.HttpFace;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Holds what a gateway sends to the schemas that it publishes. */
public final class Schemas {
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(
          SpecificationVersion.DRAFT_2020_12,
          registry ->
              registry
                  .schemaLoader(loader -> loader.allow(address -> false))
                  .schemaRegistryConfig(
                      SchemaRegistryConfig.builder()
                          .preloadSchema(false)
                          .formatAssertionsEnabled(true)
                          .build()));
  private static final ObjectNode OPENAPI = published("openapi.json");
  private static final Schema FRAME = validator(published("ws.schema.json"));
  private static final Map<JsonNode, Schema> VALIDATORS = new ConcurrentHashMap<>();
  private static final Set<List<Object>> VALID_EVENT_SHAPES = ConcurrentHashMap.newKeySet();

  private Schemas() {}

  static void checkResponse(String method, String path, int status, JsonNode body) {
    JsonNode schema =
        status >= 400 && !body.has("jsonrpc")
            ? Json.object().put("$ref", "#/components/schemas/Problem")
            : schemaOf(method, path, status);
    check(inOpenApi(schema), body);
  }

  /** Checks each type once with each set of fields, so that a flood of events costs little. */
  static void checkEvent(JsonNode event) {
    List<Object> shape =
        List.of(
            event.path("type"),
            event.path("data").propertyStream().map(Map.Entry::getKey).toList());
    if (!VALID_EVENT_SHAPES.contains(shape)) {
      check(inOpenApi(Json.object().put("$ref", "#/components/schemas/Event")), event);
      VALID_EVENT_SHAPES.add(shape);
    }
  }

  static void checkFrame(JsonNode frame) {
    check(FRAME, frame);
  }

  public static Schema validator(JsonNode schema) {
    return REGISTRY.getSchema(schema);
  }

  public static void check(Schema validator, JsonNode json) {
    assertThat(validator.validate(json)).as(() -> Text.abbreviate(json.toString(), 2000)).isEmpty();
  }

  private static Schema inOpenApi(JsonNode schema) {
    return VALIDATORS.computeIfAbsent(
        schema,
        key ->
            validator(((ObjectNode) key.deepCopy()).set("components", OPENAPI.get("components"))));
  }

  private static JsonNode schemaOf(String method, String path, int status) {
    return OPENAPI
        .path("paths")
        .propertyStream()
        .filter(route -> path.matches(route.getKey().replaceAll("\\{\\w+}", "[^/]+")))
        .map(
            route ->
                route
                    .getValue()
                    .at(
                        "/%s/responses/%d/content/application~1json/schema"
                            .formatted(method.toLowerCase(Locale.ROOT), status)))
        .filter(JsonNode::isObject)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    "The OpenAPI file has no " + status + " for " + method + " " + path));
  }

  private static ObjectNode published(String name) {
    try (InputStream in = HttpFace.class.getResourceAsStream(name)) {
      return Json.parseObject(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
