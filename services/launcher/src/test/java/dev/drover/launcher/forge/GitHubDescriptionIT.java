package dev.drover.launcher.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs the contract on the mock again, and holds each exchange to GitHub's published description:
 * its route, its parameters, and each field's name, type and value. A reply may leave fields out.
 */
@Tag("tools")
class GitHubDescriptionIT extends GitHubContractTest {
  private final JsonNode description =
      Json.read(
          Disk.read(
              Path.of(System.getProperty("drover.root"))
                  .resolve(".ci/node_modules/@octokit/openapi/generated/api.github.com.json")),
          JsonNode.class);

  private final Map<String, Pattern> routes =
      description.path("paths").properties().stream()
          .map(Map.Entry::getKey)
          .collect(
              Collectors.toMap(
                  route -> route,
                  route -> Pattern.compile(route.replaceAll("\\{[^}]+}", "[^/]+"))));

  @AfterEach
  void everyExchangeIsDescribed() {
    assertThat(site.exchanges).isNotEmpty().flatMap(this::faultsOf).isEmpty();
  }

  @Test
  void aFieldThatGitHubLacksIsFound() {
    forge.self().await();
    MockForge.Exchange invented =
        new MockForge.Exchange(
            "GET", "/user", Set.of("x"), null, 200, MockForge.object("id", "1", "username", "a"));

    assertThat(faultsOf(invented)).hasSize(3);
  }

  private List<String> faultsOf(MockForge.Exchange exchange) {
    String where = exchange.method() + " " + exchange.path();
    JsonNode operation = operationOf(exchange);
    List<String> faults = new ArrayList<>();
    Set<String> query = new HashSet<>(exchange.query());
    operation
        .path("parameters")
        .forEach(each -> query.remove(resolved(each).path("name").asText()));
    query.forEach(name -> faults.add(where + " has no parameter " + name));
    if (exchange.body() != null) {
      JsonNode schema = schemaOf(operation.path("requestBody"));
      faults.addAll(faultsOf(where, tree(exchange.body()), schema));
      for (JsonNode name : schema.path("required")) {
        if (!exchange.body().containsKey(name.asText())) {
          faults.add(where + " needs " + name);
        }
      }
    }
    // The description leaves out the refusals that any route can give.
    if (exchange.status() < 400 || exchange.status() == 422) {
      JsonNode response = operation.at("/responses/" + exchange.status());
      if (response.isMissingNode()) {
        faults.add(where + " never answers " + exchange.status());
      } else if (exchange.reply() != null) {
        faults.addAll(faultsOf(where, tree(exchange.reply()), schemaOf(response)));
      }
    }
    return faults;
  }

  private List<String> faultsOf(String where, JsonNode value, JsonNode reference) {
    JsonNode schema = resolved(reference);
    JsonNode choices = schema.has("oneOf") ? schema.path("oneOf") : schema.path("anyOf");
    if (value.isNull()) {
      return schema.path("nullable").asBoolean() ? List.of() : List.of(where + " is never null");
    }
    if (choices.isArray()) {
      return Streams.stream(choices)
          .map(choice -> faultsOf(where, value, choice))
          .min(Comparator.comparing(List::size))
          .orElseThrow();
    }
    String type = value.isNumber() ? "integer" : value.getNodeType().name();
    if (!type.equalsIgnoreCase(schema.path("type").asText())
        || (schema.has("enum") && Streams.stream(schema.path("enum")).noneMatch(value::equals))) {
      return List.of(where + " cannot be " + value);
    }
    List<String> faults = new ArrayList<>();
    value
        .properties()
        .forEach(
            field ->
                faults.addAll(
                    faultsOf(
                        where + "." + field.getKey(),
                        field.getValue(),
                        schema.path("properties").path(field.getKey()))));
    if (value.isArray()) {
      value.forEach(item -> faults.addAll(faultsOf(where + "[]", item, schema.path("items"))));
    }
    return faults;
  }

  /** Of the routes that match, the one with the fewest parameters. */
  private JsonNode operationOf(MockForge.Exchange exchange) {
    return routes.keySet().stream()
        .filter(route -> routes.get(route).matcher(exchange.path()).matches())
        .sorted(Comparator.comparing(route -> route.split("\\{").length))
        .map(route -> description.path("paths").path(route))
        .map(item -> item.path(exchange.method().toLowerCase(Locale.ROOT)))
        .filter(JsonNode::isObject)
        .findFirst()
        .orElseThrow(() -> new AssertionError("GitHub has no route for " + exchange));
  }

  private JsonNode schemaOf(JsonNode message) {
    return resolved(resolved(message).path("content").path("application/json").path("schema"));
  }

  private JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? description.at(node.path("$ref").asText().substring(1)) : node;
  }

  private static JsonNode tree(Object json) {
    return Json.read(json.toString().getBytes(UTF_8), JsonNode.class);
  }
}
