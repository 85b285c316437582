package dev.drover.modules.acp;

import static dev.drover.agent.Authentication.Mode.EXTERNAL;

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
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The agents that speak ACP. */
public final class AcpAgents {
  public static final String PROTOCOL = "acp";

  private static final Set<Feature> FEATURES = EnumSet.complementOf(EnumSet.of(Feature.STEER));

  /** Most count their tokens only at a turn's end. */
  private static final Set<Feature> USUAL =
      EnumSet.complementOf(EnumSet.of(Feature.STEER, Feature.METERING));

  private static final String FROM_DOCS = "from its docs";

  /** For Gemini CLI and its fork. To allow only a name that no server has is to start none. */
  private static final AcpProbe WITHOUT_MCP =
      new AcpProbe(List.of("--allowed-mcp-server-names=drover-none"));

  /** Settings of Gemini CLI and its fork, which have no variables for these. */
  private static final String QUIET =
      """
      {"privacy": {"usageStatisticsEnabled": false},
       "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}
      """;

  /** It calls a server of its own. In a sandbox, 127.0.0.1 may stand for the worker. */
  private static final String OPENCODE_SERVER = "{\"server\": {\"hostname\": \"localhost\"}}\n";

  private static final String OPENCODE_MCP =
      """
      {
        "mcp": {
          "{name}": {"type": "local", "command": {command}}
        }
      }
      """;

  private static final String GOOSE_MCP =
      """
      extensions:
        {name}:
          name: {name}
          type: stdio
          enabled: true
          cmd: {program}
          args: {arguments}
      """;

  private AcpAgents() {}

  /** Any ACP agent. Few count their tokens, so that is not promised. */
  public static AgentModule module(String id) {
    return of(protocol(id).without(Feature.USAGE));
  }

  public static AgentModule gemini() {
    return of(
        describe("gemini", "Gemini CLI", "https://geminicli.com")
            .withCommand("gemini", "--acp")
            .withProviderName("gcp.gemini")
            .withDistribution(Distribution.npm("@google/gemini-cli"))
            .withAuthentication(Authentication.by(EXTERNAL, "gemini", "GEMINI_API_KEY"))
            .withLlmRules(LlmRule.all("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GEMINI_MODEL"))
            .withProfile(
                Profile.of(
                        ".gemini/tmp", ".gemini/oauth_creds.json", ".gemini/google_accounts.json")
                    .withInstructions(".gemini/GEMINI.md")
                    .withSkills(".gemini/skills"))
            .withMcpSettings(
                McpSettings.in(".gemini/settings.json")
                    .addedBy("mcp", "add", "--scope=user", "{name}"))
            .withModelAccess(
                ModelAccess.of(
                        ModelProvider.at("generativelanguage.googleapis.com")
                            .withKeys("GEMINI_API_KEY")
                            .withBaseUrls("GOOGLE_GEMINI_BASE_URL"))
                    .withSignInHosts("cloudcode-pa.googleapis.com", "oauth2.googleapis.com")
                    .withFiles(Map.of(".gemini/settings.json", QUIET)))
            .withMarkers("GEMINI_CLI")
            .withStrictMode(StrictModes.GEMINI)
            .withProbe(WITHOUT_MCP)
            .withVerified("real CLI 0.72.0"));
  }

  public static AgentModule opencode() {
    return of(
        describe("opencode", "opencode", "https://opencode.ai")
            .withFeatures(USUAL)
            .withCommand("opencode", "acp")
            // Left alone, it asks for nothing.
            .withEnvironment(
                Map.of(
                    "OPENCODE_PERMISSION",
                    "{\"bash\":\"ask\",\"edit\":\"ask\",\"webfetch\":\"ask\"}"))
            .withDistribution(Distribution.npm("opencode-ai"))
            .withAuthentication(CodingAgents.anyProvider("opencode", "auth", "login"))
            .withProfile(
                Profile.of(".local/share/opencode/opencode.db", ".local/share/opencode/auth.json")
                    .withInstructions(".config/opencode/AGENTS.md")
                    .withSkills(".config/opencode/skills"))
            .withMcpSettings(
                McpSettings.in(".config/opencode/opencode.jsonc", OPENCODE_MCP)
                    .addedBy("mcp", "add", "{name}", "--"))
            .withModelAccess(
                CodingAgents.anyProviderAccess("OPENAI_BASE_URL")
                    .withSignInHostsFor("opencode", "opencode.ai")
                    .withFiles(Map.of(".config/opencode/opencode.json", OPENCODE_SERVER))
                    .withEnvironment(
                        Map.of(
                            "OPENCODE_DISABLE_AUTOUPDATE",
                            "1",
                            "OPENCODE_DISABLE_MODELS_FETCH",
                            "1",
                            "OPENCODE_DISABLE_LSP_DOWNLOAD",
                            "1")))
            .withMarkers("OPENCODE")
            .withStrictMode(StrictModes.OPENCODE)
            .withVerified("real CLI 1.19.5"));
  }

  public static AgentModule copilot() {
    Predicate<String> ownProvider = url -> !url.isEmpty();
    return of(
        describe("copilot", "GitHub Copilot CLI", "https://github.com/github/copilot-cli")
            .withProviderName("github.copilot")
            // Over ACP, it rejects any MCP server that is a command.
            .without(Feature.MCP)
            .withCommand("copilot", "--acp")
            .withDistribution(Distribution.npm("@github/copilot"))
            // On pipes, its sign-in saves the token to a keychain or not at all: no file has it.
            .withAuthentication(
                Authentication.by(
                    EXTERNAL,
                    "copilot login --device-code",
                    "COPILOT_GITHUB_TOKEN",
                    "COPILOT_PROVIDER_API_KEY"))
            .withLlmRules(
                List.of(
                    new LlmRule(LlmRule.KEY, "COPILOT_PROVIDER_API_KEY", ownProvider),
                    LlmRule.of(LlmRule.BASE_URL, "COPILOT_PROVIDER_BASE_URL"),
                    LlmRule.of(LlmRule.MODEL, "COPILOT_MODEL")))
            .withProfile(
                Profile.of(".copilot/session-state")
                    .withInstructions(".copilot/copilot-instructions.md")
                    .withSkills(".copilot/skills"))
            .withSettings(Json.object().put("modelFlag", "--model"))
            .withMcpSettings(
                McpSettings.in(".copilot/mcp-config.json")
                    .addedBy("mcp", "add", "{name}", "--")
                    .removedBy("mcp", "remove", "{name}"))
            .withModelAccess(
                ModelAccess.of(
                        ModelProvider.at("api.github.com", "*.githubcopilot.com")
                            .withKeys("COPILOT_GITHUB_TOKEN")
                            .withKeysInside(),
                        ModelProvider.at()
                            .withKeys("COPILOT_PROVIDER_API_KEY")
                            .withBaseUrls("COPILOT_PROVIDER_BASE_URL"))
                    .withEnvironment(Map.of("COPILOT_AUTO_UPDATE", "false")))
            .withVerified("real CLI 1.0.102"));
  }

  public static AgentModule qwen() {
    return of(
        describe("qwen", "Qwen Code", "https://github.com/QwenLM/qwen-code")
            .withProviderName("dashscope")
            .withFeatures(FEATURES)
            .without(Feature.REASONING)
            .withCommand("qwen", "--acp", "--approval-mode=default")
            .withDistribution(Distribution.npm("@qwen-code/qwen-code"))
            .withAuthentication(Authentication.by(EXTERNAL, "qwen", "OPENAI_API_KEY"))
            .withLlmRules(LlmRule.all("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL"))
            .withProfile(
                Profile.of(".qwen/projects", ".qwen/oauth_creds.json")
                    .withInstructions(".qwen/QWEN.md")
                    .withSkills(".qwen/skills"))
            .withMcpSettings(
                McpSettings.in(".qwen/settings.json")
                    .addedBy("mcp", "add", "--scope=user", "{name}"))
            .withModelAccess(
                ModelAccess.of(
                        ModelProvider.at("dashscope.aliyuncs.com")
                            .withKeys("OPENAI_API_KEY")
                            .withBaseUrls("OPENAI_BASE_URL"))
                    .withSignInHosts("chat.qwen.ai", "portal.qwen.ai")
                    .withFiles(Map.of(".qwen/settings.json", QUIET)))
            .withMarkers("QWEN_CODE")
            .withStrictMode(StrictModes.QWEN)
            .withProbe(WITHOUT_MCP)
            .withSettings(Json.object().put("modelFlag", "--model"))
            .withVerified("real CLI 0.24.4"));
  }

  public static AgentModule cline() {
    return of(
        describe("cline", "Cline", "https://github.com/cline/cline")
            // Over ACP, it accepts images and MCP servers, and then ignores them.
            .without(Feature.USAGE, Feature.IMAGES, Feature.MCP)
            .withCommand("cline", "--acp")
            // Otherwise it leaves a daemon, which all its sessions would share.
            .withEnvironment(Map.of("CLINE_SESSION_BACKEND_MODE", "local"))
            .withDistribution(Distribution.npm("cline"))
            .withAuthentication(Authentication.by(EXTERNAL, "cline auth", "CLINE_API_KEY"))
            .withLlmRules(
                List.of(
                    LlmRule.of(LlmRule.KEY, "CLINE_API_KEY"),
                    LlmRule.of(LlmRule.MODEL, "CLINE_MODEL")))
            .withProfile(
                new Profile(
                        List.of(".cline/data/sessions", ".cline/data/db"),
                        List.of(".cline/data/settings/providers.json"))
                    .withInstructions(".agents/AGENTS.md")
                    .withSkills(".cline/skills"))
            .withMcpSettings(
                McpSettings.in(".cline/data/settings/cline_mcp_settings.json")
                    .addedBy("mcp", "add", "--yes", "{name}", "--"))
            .withModelAccess(
                ModelAccess.of(
                        ModelProvider.at("api.cline.bot")
                            .withKeys("CLINE_API_KEY")
                            .withBaseUrls(LlmRule.BASE_URL))
                    .withSignInHosts("api.cline.bot")
                    .withEnvironment(Map.of("CLINE_NO_AUTO_UPDATE", "1")))
            .withVerified("real CLI 3.0.76"));
  }

  public static AgentModule goose() {
    return of(
        describe("goose", "goose", "https://github.com/aaif-goose/goose")
            .withFeatures(USUAL)
            .withCommand("goose", "acp")
            // Left alone, it asks for nothing.
            .withEnvironment(Map.of("GOOSE_MODE", "approve"))
            .withDistribution(Distribution.npm("@aaif/goose-acp"))
            .withAuthentication(CodingAgents.anyProvider("goose", "configure"))
            .withLlmRules(CodingAgents.providerRules("OPENAI_BASE_URL", "GOOSE_MODEL"))
            .withProfile(
                Profile.of(".local/share/goose/sessions", ".config/goose/secrets.yaml")
                    .withInstructions(".config/goose/AGENTS.md")
                    .withSkills(".config/goose/skills"))
            .withMcpSettings(McpSettings.in(".config/goose/config.yaml", GOOSE_MCP))
            .withModelAccess(
                CodingAgents.anyProviderAccess("OPENAI_BASE_URL")
                    .withEnvironment(Map.of("GOOSE_TELEMETRY_ENABLED", "false")))
            .withMarkers("AGENT_SESSION_ID")
            .withVerified("real CLI 1.50.0"));
  }

  public static AgentModule cursor() {
    return of(
        describe("cursor", "Cursor CLI", "https://cursor.com/cli")
            .without(Feature.USAGE)
            .withCommand("cursor-agent", "acp")
            .withProviderName("cursor")
            .withModelAccess(
                ModelAccess.of(
                    ModelProvider.at("*.cursor.sh")
                        .withKeys("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN")
                        .withKeysInside()))
            .withMcpSettings(McpSettings.in(".cursor/mcp.json"))
            .withInstall("curl -fsS https://cursor.com/install | bash")
            .withAuthentication(
                Authentication.by(
                    EXTERNAL, "cursor-agent login", "CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"))
            .withVerified(FROM_DOCS));
  }

  public static AgentModule deepseek() {
    return of(
        describe("deepseek", "DeepSeek Harness", "https://github.com/deepseek-ai/deepseek-harness")
            .withFeatures(Feature.TURNS, Feature.APPROVALS, Feature.RESUME, Feature.MODELS)
            .withCommand("dsh", "--profile", "acp")
            .withProviderName("deepseek")
            .withDistribution(Distribution.npm("@deepseek-ai/dsh"))
            .withAuthentication(
                new Authentication(EXTERNAL, List.of("DEEPSEEK_API_KEY"), List.of()))
            .withLlmRules(
                List.of(
                    LlmRule.of(LlmRule.KEY, "DEEPSEEK_API_KEY"),
                    LlmRule.of(LlmRule.BASE_URL, "DEEPSEEK_BASE_URL")))
            .withProfile(
                Profile.of(".dsh/sessions")
                    .withInstructions(".dsh/AGENTS.md")
                    .withSkills(".dsh/skills"))
            .withModelAccess(
                ModelAccess.of(
                    ModelProvider.at("api.deepseek.com")
                        .withKeys("DEEPSEEK_API_KEY")
                        .withBaseUrls("DEEPSEEK_BASE_URL")))
            .withMarkers("DSH_SHELL", "DSH_SESSION_ID", "DSH_SESSION_JSONL")
            .withVerified(FROM_DOCS));
  }

  public static AgentModule hermes() {
    return of(
        describe("hermes", "Hermes Agent", "https://github.com/NousResearch/hermes-agent")
            .withFeatures(Feature.TURNS, Feature.APPROVALS, Feature.RESUME, Feature.MODELS)
            .withCommand("hermes", "acp")
            .withDistribution(Distribution.pip("hermes-agent[acp]"))
            .withAuthentication(CodingAgents.anyProvider("hermes", "model"))
            .withProfile(
                Profile.of(".hermes/state.db", ".hermes/.env").withSkills(".hermes/skills"))
            .withModelAccess(CodingAgents.anyProviderAccess("OPENAI_BASE_URL"))
            .withMarkers("HERMES_SESSION_ID")
            .withVerified("from its docs and source"));
  }

  private static AgentDescriptor protocol(String id) {
    return AgentDescriptor.of(id, PROTOCOL)
        .withFeatures(USUAL)
        // Few agents offer a level of reasoning.
        .without(Feature.REASONING)
        .withProbe(new AcpProbe(List.of()))
        .withStallTimeout(CodingAgents.STALL_TIMEOUT);
  }

  private static AgentDescriptor describe(String id, String label, String homepage) {
    return CodingAgents.describe(protocol(id), label, homepage);
  }

  private static AgentModule of(AgentDescriptor descriptor) {
    return AgentModule.of(
        descriptor,
        FEATURES,
        AcpDriver.Options::of,
        context -> new DrivenAgent(context, AcpDriver::new));
  }
}
