package dev.drover.modules.codex;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.LlmRule;
import dev.drover.agent.process.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Codex takes its provider and model from its configuration and not from variables, so these are
 * passed as that.
 *
 * @param key the variable that holds it
 */
record Provider(@Nullable String baseUrl, @Nullable String model, @Nullable String key) {
  /** What Codex uses when its configuration names none. */
  static final String BUILT_IN = "openai";

  /**
   * Many shells hold an OPENAI_API_KEY for other programs. It must not displace what the user has
   * set Codex up with.
   */
  static Provider from(Map<String, String> environment) {
    UnaryOperator<@Nullable String> value =
        name -> environment.getOrDefault(name, "").isEmpty() ? null : environment.get(name);
    String baseUrl = value.apply(LlmRule.BASE_URL);
    String model = value.apply(LlmRule.MODEL);
    if (value.apply("CODEX_API_KEY") != null) {
      return new Provider(baseUrl, model, "CODEX_API_KEY");
    }
    return value.apply("OPENAI_API_KEY") != null && !isSetUp(environment)
        ? new Provider(
            baseUrl != null ? baseUrl : value.apply("OPENAI_BASE_URL"), model, "OPENAI_API_KEY")
        : new Provider(baseUrl, model, null);
  }

  /** It takes the place of the user's provider, and so of the user's sign-in. */
  boolean isOurs() {
    return baseUrl != null || key != null;
  }

  /**
   * Arguments that make it the process's default. An imported thread names no provider, so it may
   * get that one, and a resume cannot change it. The rest is given with the thread, as an address
   * may hold a secret.
   */
  List<String> asDefault() {
    return isOurs()
        ? List.of("--config=model_provider=drover", "--config=model_providers.drover.name=OpenAI")
        : List.of();
  }

  void addTo(ObjectNode config) {
    if (isOurs()) {
      ObjectNode provider =
          config.put("model_provider", "drover").putObject("model_providers.drover");
      provider
          .put("name", "OpenAI")
          .put("wire_api", "responses")
          .put("base_url", requireNonNullElse(baseUrl, "https://api.openai.com/v1"));
      if (key != null) {
        provider.put("env_key", key);
      }
    }
  }

  private static boolean isSetUp(Map<String, String> environment) {
    Path own =
        Environment.homeIn(environment).resolve(environment.getOrDefault("CODEX_HOME", ".codex"));
    try {
      return Files.exists(own.resolve("auth.json"))
          || Files.readString(own.resolve("config.toml"))
              .matches("(?sm).*^\\s*(model_provider|cli_auth_credentials_store)\\s*=.*");
    } catch (IOException noConfiguration) {
      return false;
    }
  }
}
