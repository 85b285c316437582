package dev.drover.platform.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.path.PathType;
import com.networknt.schema.regex.RegularExpressionFactory;
import java.util.List;
import java.util.Locale;

/** A user's schema, compiled for one use. All of its checks share one {@link Effort}. */
final class BoundedValidator {
  private final Effort effort = new Effort();
  private final Schema schema;

  BoundedValidator(JsonNode source) {
    schema = closedRegistry(new LinearPatterns(effort)).getSchema(source);
  }

  List<Error> errorsOf(JsonNode value) {
    return effort.validate(schema, value);
  }

  /** It loads nothing, not even from the class path, which the library's default allows. */
  static SchemaRegistry closedRegistry(RegularExpressionFactory patterns) {
    return SchemaRegistry.withDefaultDialect(
        SpecificationVersion.DRAFT_2020_12,
        registry ->
            registry
                .schemaLoader(loader -> loader.allow(address -> false))
                .schemaRegistryConfig(
                    config().preloadSchema(false).regularExpressionFactory(patterns).build()));
  }

  static SchemaRegistryConfig.Builder config() {
    return SchemaRegistryConfig.builder()
        .locale(Locale.ENGLISH)
        .pathType(PathType.JSON_POINTER)
        .formatAssertionsEnabled(false);
  }
}
