package dev.drover.platform.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.path.PathType;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Finds what is wrong with a schema before any agent works for it. */
final class SchemaAdmission {
  private static final int MAX_BYTES = 32 * 1024;
  private static final int MAX_DEPTH = 64;
  private static final NodePath ROOT = new NodePath(PathType.JSON_POINTER);

  /** Only asked for the drafts' own meta-schemas, which are in the library's jar. */
  private static final SchemaRegistry DRAFTS =
      SchemaRegistry.withDefaultDialect(
          SpecificationVersion.DRAFT_2020_12,
          registry -> registry.schemaRegistryConfig(BoundedValidator.config().build()));

  /** The keywords that hold a schema, or a list of them. */
  private static final Set<String> APPLICATORS =
      Set.of(
          "additionalItems",
          "additionalProperties",
          "allOf",
          "anyOf",
          "contains",
          "else",
          "if",
          "items",
          "not",
          "oneOf",
          "prefixItems",
          "propertyNames",
          "then",
          "unevaluatedItems",
          "unevaluatedProperties");

  /** The keywords that hold schemas by name. */
  private static final Set<String> MAPS =
      Set.of(
          "$defs",
          "definitions",
          "dependencies",
          "dependentSchemas",
          "patternProperties",
          "properties");

  private static final Set<String> REFERENCES = Set.of("$ref", "$dynamicRef", "$recursiveRef");

  private final Effort effort = new Effort();
  private final LinearPatterns patterns = new LinearPatterns(effort);
  private final SchemaRegistry registry = BoundedValidator.closedRegistry(patterns);
  private final List<NodePath> references = new ArrayList<>();

  private SchemaAdmission() {}

  static void check(JsonNode schema) {
    if (nestsDeeperThan(MAX_DEPTH, schema)) {
      throw refusal(ROOT, "it nests deeper than " + MAX_DEPTH + " levels.");
    }
    if (Json.bytes(schema).length > MAX_BYTES) {
      throw refusal(ROOT, "it takes more than " + MAX_BYTES + " bytes.");
    }
    try {
      new SchemaAdmission().examine(schema);
    } catch (Effort.Exhausted | SchemaException | PatternSyntaxException e) {
      throw refusal(ROOT, String.valueOf(e.getMessage()));
    } catch (StackOverflowError e) {
      throw refusal(ROOT, "one of its patterns nests too deeply.");
    }
  }

  static String nameOf(NodePath place) {
    return place.getNameCount() == 0 ? "the top level" : Text.oneLine(place.toString(), 200);
  }

  private void examine(JsonNode source) {
    Schema meta = DRAFTS.getSchema(SchemaLocation.of(draftOf(source, ROOT)));
    effort.validate(meta, source).stream()
        .max(Comparator.comparingInt((Error error) -> error.getInstanceLocation().getNameCount()))
        .ifPresent(
            error -> {
              throw refusal(error.getInstanceLocation(), error.getMessage() + ".");
            });
    visit(source, ROOT);
    Schema schema = registry.getSchema(source);
    references.forEach(place -> follow(schema, place));
    effort.validate(schema, NullNode.getInstance());
  }

  private String draftOf(JsonNode schema, NodePath place) {
    try {
      return registry
          .getDialect(
              schema.path("$schema").asText(SpecificationVersion.DRAFT_2020_12.getDialectId()))
          .getSpecificationVersion()
          .getDialectId();
    } catch (SchemaException | IllegalArgumentException e) {
      throw refusal(
          place.append("$schema"),
          "it must name draft 4, 6, 7, 2019-09 or 2020-12 of json-schema.org, or be left out.");
    }
  }

  private void visit(JsonNode schema, NodePath place) {
    for (int i = 0; schema.isArray() && i < schema.size(); i++) {
      visit(schema.get(i), place.append(i));
    }
    schema.forEachEntry(
        (keyword, value) -> {
          NodePath here = place.append(keyword);
          if (APPLICATORS.contains(keyword)) {
            visit(value, here);
          } else if (MAPS.contains(keyword)) {
            value.forEachEntry((name, part) -> visit(part, here.append(name)));
          } else if (REFERENCES.contains(keyword)) {
            references.add(here);
          }
          switch (keyword) {
            case "$schema" -> draftOf(schema, place);
            case "pattern" -> compile(value.asText(), here);
            case "patternProperties" ->
                value.fieldNames().forEachRemaining(name -> compile(name, here));
            default -> {}
          }
        });
  }

  private void compile(String pattern, NodePath place) {
    try {
      patterns.getRegularExpression(pattern);
    } catch (PatternSyntaxException e) {
      throw refusal(
          place,
          "%s. Patterns run on RE2, which has no lookaround, no backreference and no count above 1000."
              .formatted(e.getDescription()));
    }
  }

  /** Checking any value there resolves the reference, and goes round if it is a circle. */
  private void follow(Schema schema, NodePath reference) {
    NodePath holder = reference.getParent();
    try {
      effort.validate(
          holder.getNameCount() == 0 ? schema : schema.getSubSchema(holder),
          NullNode.getInstance());
    } catch (Effort.Exhausted e) {
      throw refusal(reference, String.valueOf(e.getMessage()));
    } catch (SchemaException | IllegalArgumentException e) {
      throw refusal(
          reference,
          "it leads to nothing in this schema. Drover opens no URL and no file, so put what it means under $defs.");
    }
  }

  private static boolean nestsDeeperThan(int levels, JsonNode node) {
    return node.isContainerNode()
        && (levels == 0 || node.valueStream().anyMatch(part -> nestsDeeperThan(levels - 1, part)));
  }

  private static DroverException refusal(NodePath place, String why) {
    return ErrorCode.INVALID_REQUEST.exception(
        "'outputSchema' is wrong at %s: %s".formatted(nameOf(place), Text.oneLine(why, 400)));
  }
}
