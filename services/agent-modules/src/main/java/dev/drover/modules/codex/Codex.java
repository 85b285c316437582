package dev.drover.modules.codex;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.Distribution;
import dev.drover.agent.DrivenAgent;
import dev.drover.agent.Feature;
import dev.drover.agent.LlmRule;
import dev.drover.agent.McpSettings;
import dev.drover.agent.ModelAccess;
import dev.drover.agent.ModelProvider;
import dev.drover.agent.Profile;
import dev.drover.agent.StrictMode;
import dev.drover.modules.common.CodingAgents;
import java.time.Clock;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The module for Codex. */
public final class Codex {
  private static final Set<Feature> FEATURES = EnumSet.allOf(Feature.class);

  static final ModelProvider API =
      ModelProvider.at("api.openai.com").withBaseUrls(LlmRule.BASE_URL);

  private static final String QUIET =
      """
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false
      """;

  private Codex() {}

  public static AgentModule module() {
    return AgentModule.of(
        CodingAgents.describe(
                AgentDescriptor.of("codex", "native"),
                "Codex",
                "https://developers.openai.com/codex")
            .withCommand("codex", "app-server")
            .withFeatures(FEATURES)
            .withStallTimeout(CodingAgents.STALL_TIMEOUT)
            .withDistribution(Distribution.npm("@openai/codex"))
            .withAuthentication(
                Authentication.by(
                    Authentication.Mode.DEVICE_CODE,
                    "codex login --device-auth",
                    "CODEX_API_KEY",
                    "OPENAI_API_KEY"))
            .withLlmRules(List.of(LlmRule.of(LlmRule.KEY, "CODEX_API_KEY")))
            .withOwnSandbox()
            .withProviderName("openai")
            .withModelAccess(
                ModelAccess.of(
                        API.withKeys("CODEX_API_KEY"),
                        API.withKeys("OPENAI_API_KEY")
                            .withBaseUrls(LlmRule.BASE_URL, "OPENAI_BASE_URL"))
                    .withSignInHosts("chatgpt.com", "auth.openai.com", "api.openai.com")
                    .withSignInFormat(new CodexSignIn())
                    .withFiles(Map.of(".codex/config.toml", QUIET)))
            .withProfile(
                Profile.of(".codex/sessions", CodexSignIn.PATH)
                    .withInstructions(".codex/AGENTS.md")
                    .withSkills(".codex/skills"))
            .withMarkers("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
            .withMcpSettings(
                McpSettings.in(
                        ".codex/config.toml",
                        "[mcp_servers.{name}]\ncommand = {program}\nargs = {arguments}\n")
                    .addedBy("mcp", "add", "{name}", "--"))
            .withStrictMode(StrictMode.of(StrictLaunch::of))
            .withProbe(new CodexProbe())
            .withFallback(CodexProbe.FALLBACK)
            .withVerified("real CLI 0.177.3"),
        FEATURES,
        context ->
            new DrivenAgent(
                context,
                port ->
                    new CodexDriver(
                        port,
                        Provider.from(context.environment()),
                        clockIn(context.environment()))));
  }

  /** Codex tells when a limit resets in its local time. */
  private static Clock clockIn(Map<String, String> environment) {
    String zone = environment.getOrDefault("TZ", "");
    return Clock.system(
        ZoneId.getAvailableZoneIds().contains(zone) ? ZoneId.of(zone) : ZoneId.systemDefault());
  }
}
