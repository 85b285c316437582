package dev.drover.modules.pi;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Distribution;
import dev.drover.agent.DrivenAgent;
import dev.drover.agent.Feature;
import dev.drover.agent.McpSettings;
import dev.drover.agent.Profile;
import dev.drover.modules.common.CodingAgents;
import java.util.Map;
import java.util.Set;

/** The module for pi. It runs its tools without asking. */
public final class Pi {
  private static final Set<Feature> FEATURES =
      Set.of(
          Feature.TURNS,
          Feature.RESUME,
          Feature.STEER,
          Feature.IMAGES,
          Feature.MODELS,
          Feature.REASONING,
          Feature.USAGE,
          Feature.METERING);

  private Pi() {}

  public static AgentModule module() {
    return AgentModule.of(
        CodingAgents.describe(AgentDescriptor.of("pi", "native"), "pi", "https://pi.dev")
            .withCommand("pi", "--mode", "rpc")
            .withFeatures(FEATURES)
            .withStallTimeout(CodingAgents.STALL_TIMEOUT)
            .withDistribution(Distribution.npm("@earendil-works/pi-coding-agent"))
            .withAuthentication(CodingAgents.anyProvider("pi"))
            .withProfile(
                Profile.of(".pi/agent/sessions", ".pi/agent/auth.json")
                    .withInstructions(".pi/agent/AGENTS.md")
                    .withSkills(".pi/agent/skills"))
            .withMarkers(
                "PI_CODING_AGENT",
                "PI_SESSION_ID",
                "PI_SESSION_FILE",
                "PI_PROVIDER",
                "PI_MODEL",
                "PI_REASONING_LEVEL")
            .withModelAccess(
                CodingAgents.anyProviderAccess("OPENAI_BASE_URL")
                    .withEnvironment(Map.of("PI_OFFLINE", "1")))
            .withProbe(new PiProbe())
            .withMcpSettings(
                McpSettings.in(".pi/agent/mcp.json").addedBy("mcp", "add", "{name}", "--"))
            .withVerified("real CLI 1.10.0"),
        FEATURES,
        context -> new DrivenAgent(context, PiDriver::new));
  }
}
