package dev.drover.gateway.monitor;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Usage;
import io.opentelemetry.api.common.Attributes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelAttributesTest {
  @Test
  void inputTokensIncludeThoseOfTheCache() {
    assertThat(ModelAttributes.of("acme", "big", new Usage("big-2", 1, 20, 300, 4000, null)))
        .isEqualTo(
            Attributes.builder()
                .put("gen_ai.provider.name", "acme")
                .put("gen_ai.request.model", "big")
                .put("gen_ai.response.model", "big-2")
                .put("gen_ai.usage.input_tokens", 321L)
                .put("gen_ai.usage.cache_read.input_tokens", 20L)
                .put("gen_ai.usage.cache_creation.input_tokens", 300L)
                .put("gen_ai.usage.output_tokens", 4000L)
                .build());
  }

  @Test
  void whatIsNotKnownIsLeftOut() {
    assertThat(ModelAttributes.of(null, null, null))
        .isEqualTo(Attributes.of(stringKey("gen_ai.provider.name"), "_OTHER"));
  }

  @ParameterizedTest
  @CsvSource({
    "acme, other/big, , acme",
    ", openrouter/acme/big, acme/big, openrouter",
    ", big, google/big, gcp.gemini",
    ", /big, big, _OTHER"
  })
  void theProviderIsTheDeclaredOneOrElseTheModelsPrefix(
      String declared, String requested, String answered, String expected) {
    assertThat(
            ModelAttributes.of(declared, requested, Usage.NONE.withModel(answered))
                .get(stringKey("gen_ai.provider.name")))
        .isEqualTo(expected);
  }
}
