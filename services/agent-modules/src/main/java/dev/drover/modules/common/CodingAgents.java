package dev.drover.modules.common;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.LlmRule;
import dev.drover.agent.ModelAccess;
import dev.drover.agent.ModelProvider;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the entries of coding agents have in common. */
public final class CodingAgents {
  /** Longer than a model thinks before its first word. */
  public static final Duration STALL_TIMEOUT = Duration.ofMinutes(10);

  /** The keys that an agent for many providers may use. */
  private static final List<String> PROVIDER_KEYS =
      List.of(
          "OPENAI_API_KEY",
          "ANTHROPIC_API_KEY",
          "GEMINI_API_KEY",
          "OPENROUTER_API_KEY",
          "DEEPSEEK_API_KEY",
          "MOONSHOT_API_KEY");

  private CodingAgents() {}

  public static AgentDescriptor describe(AgentDescriptor protocol, String label, String homepage) {
    return protocol.withLabel(label).withHomepage(homepage).withCapabilities(List.of("code"));
  }

  /** For an agent whose own set-up chooses among providers. */
  public static Authentication anyProvider(String... login) {
    return new Authentication(Authentication.Mode.EXTERNAL, PROVIDER_KEYS, List.of(login));
  }

  /** For such an agent, which reads OpenAI's base URL from this variable. */
  public static ModelAccess anyProviderAccess(String openAiBaseUrl) {
    return ModelAccess.of(
            ModelProvider.at("api.openai.com")
                .withKeys("OPENAI_API_KEY")
                .withBaseUrls(openAiBaseUrl),
            ModelProvider.at("api.anthropic.com")
                .withKeys("ANTHROPIC_API_KEY")
                .withBaseUrls("ANTHROPIC_BASE_URL"),
            ModelProvider.at("generativelanguage.googleapis.com").withKeys("GEMINI_API_KEY"),
            ModelProvider.at("openrouter.ai").withKeys("OPENROUTER_API_KEY"),
            ModelProvider.at("api.deepseek.com").withKeys("DEEPSEEK_API_KEY"),
            ModelProvider.at("api.moonshot.ai").withKeys("MOONSHOT_API_KEY"))
        .withSignInHostsFor("openai", "api.openai.com", "auth.openai.com", "chatgpt.com")
        .withSignInHostsFor("anthropic", "api.anthropic.com", "platform.claude.com")
        .withSignInHostsFor("google", "generativelanguage.googleapis.com")
        .withSignInHostsFor("gemini", "generativelanguage.googleapis.com")
        .withSignInHostsFor("copilot", "api.github.com", "*.githubcopilot.com")
        .withSignInHostsFor("openrouter", "openrouter.ai")
        .withSignInHostsFor("deepseek", "api.deepseek.com")
        .withSignInHostsFor("moonshot", "api.moonshot.ai");
  }

  /**
   * For such an agent: the base URL tells whose key it is. Any but Anthropic's speaks OpenAI's API.
   */
  public static List<LlmRule> providerRules(String openAiBaseUrl, String model) {
    Predicate<String> anthropic = url -> url.matches("https://api\\.anthropic\\.com(/.*)?");
    return List.of(
        new LlmRule(LlmRule.KEY, "ANTHROPIC_API_KEY", anthropic),
        new LlmRule(LlmRule.KEY, "OPENAI_API_KEY", anthropic.negate()),
        new LlmRule(LlmRule.BASE_URL, openAiBaseUrl, anthropic.negate()),
        LlmRule.of(LlmRule.MODEL, model));
  }

  /** Binds an agent's settings, as {@link AgentModule#check} wants it done. */
  public static <T> T settings(AgentDescriptor agent, Class<T> type) {
    try {
      return Json.convertStrictly(agent.settings(), type);
    } catch (MalformedJsonException e) {
      throw new IllegalArgumentException("in its settings, " + e.problem(), e);
    }
  }

  /** The failure for a model, a mode or a level of reasoning that the agent does not have. */
  public static DroverException unknown(String kind, String wanted, Collection<String> known) {
    return known.isEmpty()
        ? ErrorCode.UNSUPPORTED_FEATURE.exception(
            "This agent offers no choice of %s. Leave that setting out.".formatted(kind))
        : new DroverException(
            "unknown_" + kind,
            "The agent has no %s '%s'. Choose one of %s."
                .formatted(kind, wanted, Text.abbreviate(String.join(", ", known), 600)));
  }

  /** The session's level of reasoning, for a CLI that would ignore one that it does not know. */
  public static Optional<String> reasoning(Settings session, List<String> levels) {
    String wanted = session.reasoning();
    if (wanted != null && !levels.contains(wanted)) {
      throw unknown("reasoning", wanted, levels);
    }
    return Optional.ofNullable(wanted);
  }

  /** The text parts of a list of content blocks, or the content itself if it is text. */
  public static String textOf(JsonNode content) {
    return content.isTextual()
        ? content.asText()
        : content
            .valueStream()
            .filter(part -> part.has("text"))
            .map(part -> part.path("text").asText())
            .collect(Collectors.joining("\n"));
  }
}
