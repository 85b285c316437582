package dev.drover.modules.openai;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.Feature;
import dev.drover.agent.LlmRule;
import dev.drover.agent.ModelAccess;
import dev.drover.agent.ModelProvider;
import dev.drover.modules.common.CodingAgents;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The agents that are a chat-completions API. */
public final class ChatAgents {
  public static final String PROTOCOL = "openai";

  static final String BASE_URL = "OPENAI_BASE_URL";
  static final String MODEL = "OPENAI_MODEL";
  static final String MOONSHOT = "https://api.moonshot.ai/v1";

  private static final Set<Feature> FEATURES =
      Set.of(Feature.TURNS, Feature.RESUME, Feature.IMAGES, Feature.MODELS, Feature.USAGE);

  private ChatAgents() {}

  /** Any compatible server. It gets only {@code LLM_API_KEY}, and may need no key at all. */
  public static AgentModule module(String id) {
    return of(
        protocol(id, LlmRule.KEY)
            .withAuthentication(
                new Authentication(Authentication.Mode.EXTERNAL, List.of(LlmRule.KEY), List.of())));
  }

  public static AgentModule openai() {
    return of(
        protocol("openai", "OPENAI_API_KEY")
            .withLabel("OpenAI chat")
            .withHomepage("https://platform.openai.com/docs")
            .withVerified("against a stub of its API"));
  }

  public static AgentModule kimi() {
    return of(
        protocol("kimi", "MOONSHOT_API_KEY")
            .withLabel("Kimi")
            .withHomepage("https://platform.moonshot.ai")
            .withAuthentication(Authentication.apiKey("MOONSHOT_API_KEY", "KIMI_API_KEY"))
            .withEnvironment(Map.of(BASE_URL, MOONSHOT, MODEL, "kimi-k3"))
            .withModelAccess(accessBy("MOONSHOT_API_KEY", "KIMI_API_KEY"))
            .withProviderName("moonshot_ai")
            .withVerified("from its client's source"));
  }

  private static AgentDescriptor protocol(String id, String key) {
    return AgentDescriptor.of(id, PROTOCOL)
        .withFeatures(FEATURES)
        .withCapabilities(List.of("chat"))
        .withStallTimeout(CodingAgents.STALL_TIMEOUT)
        .withAuthentication(Authentication.apiKey(key))
        .withProbe(new ModelsProbe(Duration.ofSeconds(10)))
        .withModelAccess(accessBy(key))
        .withLlmRules(LlmRule.all(key, BASE_URL, MODEL));
  }

  private static AgentModule of(AgentDescriptor descriptor) {
    return AgentModule.of(descriptor, FEATURES, ChatAgent.Options::of, ChatAgent::new);
  }

  private static ModelAccess accessBy(String... keys) {
    return ModelAccess.of(ModelProvider.at("api.openai.com").withKeys(keys).withBaseUrls(BASE_URL));
  }
}
