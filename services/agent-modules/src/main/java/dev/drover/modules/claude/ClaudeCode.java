package dev.drover.modules.claude;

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
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** The module for Claude Code. */
public final class ClaudeCode {
  private static final Set<Feature> FEATURES = EnumSet.allOf(Feature.class);

  static final ModelProvider API =
      ModelProvider.at("api.anthropic.com").withBaseUrls("ANTHROPIC_BASE_URL");

  private ClaudeCode() {}

  public static AgentModule module() {
    return AgentModule.of(
        CodingAgents.describe(
                AgentDescriptor.of("claude", "native"),
                "Claude Code",
                "https://claude.com/product/claude-code")
            .withCommand("claude")
            .withFeatures(FEATURES)
            .withStallTimeout(CodingAgents.STALL_TIMEOUT)
            .withDistribution(Distribution.npm("@anthropic-ai/claude-code"))
            .withAuthentication(
                Authentication.by(
                    Authentication.Mode.PASTE_CODE,
                    "claude auth login",
                    "ANTHROPIC_API_KEY",
                    "ANTHROPIC_AUTH_TOKEN",
                    "CLAUDE_CODE_OAUTH_TOKEN"))
            .withLlmRules(LlmRule.all("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"))
            .withProviderName("anthropic")
            .withModelAccess(
                ModelAccess.of(
                        API.withKeys(
                            "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"))
                    .withSignInFormat(new ClaudeSignIn())
                    .withEnvironment(Map.of("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")))
            .withProfile(
                Profile.of(".claude/projects", ClaudeSignIn.PATH)
                    .withInstructions(".claude/CLAUDE.md")
                    .withSkills(".claude/skills"))
            .withMarkers(
                "CLAUDECODE",
                "CLAUDE_CODE_ENTRYPOINT",
                "CLAUDE_CODE_SESSION_ID",
                "CLAUDE_CODE_SSE_PORT")
            .withMcpSettings(
                McpSettings.in(".claude.json")
                    .addedBy("mcp", "add", "--scope=user", "{name}", "--")
                    .removedBy("mcp", "remove", "--scope=user", "{name}"))
            .withStrictMode(StrictMode.of(StrictLaunch::of))
            .withProbe(new ClaudeProbe())
            .withFallback(ClaudeProbe.FALLBACK)
            .withVerified("real CLI 2.1.358"),
        FEATURES,
        context -> new DrivenAgent(context, ClaudeDriver::new));
  }
}
