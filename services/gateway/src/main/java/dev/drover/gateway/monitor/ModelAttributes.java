package dev.drover.gateway.monitor;

import dev.drover.model.Text;
import dev.drover.model.event.Usage;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A turn's model, provider and tokens, under OpenTelemetry's names for generative AI. */
final class ModelAttributes {
  private static final int MAX_NAME = 200;

  /** Prefixes of model names for which the conventions have another name. */
  private static final Map<String, String> WELL_KNOWN =
      Map.of(
          "google", "gcp.gemini",
          "google-vertex", "gcp.vertex_ai",
          "amazon-bedrock", "aws.bedrock",
          "azure", "azure.ai.openai",
          "mistral", "mistral_ai",
          "xai", "x_ai");

  private ModelAttributes() {}

  /**
   * @param provider the one that the agent declares, if it does
   * @param requested the model that the session or the prompt asked for, if either did
   * @param spent absent if the agent has reported nothing, which is not the same as no tokens
   */
  static Attributes of(
      @Nullable String provider, @Nullable String requested, @Nullable Usage spent) {
    String answered = spent == null ? null : spent.model();
    AttributesBuilder attributes = Attributes.builder();
    attributes.put(
        "gen_ai.provider.name",
        Text.oneLine(
            Optional.ofNullable(provider).or(() -> prefixOf(requested, answered)).orElse("_OTHER"),
            MAX_NAME));
    if (requested != null) {
      attributes.put("gen_ai.request.model", Text.oneLine(requested, MAX_NAME));
    }
    if (answered != null) {
      attributes.put("gen_ai.response.model", Text.oneLine(answered, MAX_NAME));
    }
    if (spent != null) {
      Usage usage = spent.bounded();
      attributes
          .put("gen_ai.usage.input_tokens", usage.tokens() - usage.outputTokens())
          .put("gen_ai.usage.cache_read.input_tokens", usage.cachedTokens())
          .put("gen_ai.usage.cache_creation.input_tokens", usage.cacheWriteTokens())
          .put("gen_ai.usage.output_tokens", usage.outputTokens());
    }
    return attributes.build();
  }

  /** An agent that can call many providers names its models {@code provider/model}. */
  private static Optional<String> prefixOf(@Nullable String requested, @Nullable String answered) {
    return Stream.of(requested, answered)
        .filter(Objects::nonNull)
        .filter(model -> model.indexOf('/') > 0)
        .map(model -> model.substring(0, model.indexOf('/')))
        .map(prefix -> WELL_KNOWN.getOrDefault(prefix, prefix))
        .findFirst();
  }
}
