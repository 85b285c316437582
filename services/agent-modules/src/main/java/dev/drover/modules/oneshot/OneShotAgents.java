package dev.drover.modules.oneshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.Distribution;
import dev.drover.agent.ModelAccess;
import dev.drover.agent.ModelProvider;
import dev.drover.agent.Profile;
import dev.drover.model.json.Json;
import dev.drover.modules.common.CodingAgents;
import dev.drover.modules.common.VersionProbe;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The agents whose best protocol is a process for each turn. None of them can ask before it acts.
 */
public final class OneShotAgents {
  /** Aider prints an error before each retry too, and exits with 0 when it gives up. */
  private static final String NOT_RETRIED = "(?!(?s:.*)^Retrying in )";

  private OneShotAgents() {}

  public static AgentModule aider() {
    return entry(
        "aider",
        "Aider",
        "https://aider.chat",
        """
        {"model": ["--model={model}"],
         "start": ["--chat-history-file={file}"],
         "resume": ["--chat-history-file={file}", "--restore-chat-history"],
         "errorPattern": "^litellm\\\\.(Authentication|NotFound|BadRequest|PermissionDenied)Error",
         "failures": [
          {"kind": "auth", "pattern": "^litellm\\\\.(Authentication|PermissionDenied)Error"},
          {"kind": "bad_request", "pattern": "^litellm\\\\.(NotFound|BadRequest)Error"},
          {"kind": "billing", "pattern": "^litellm\\\\.RateLimitError.*exceeded your current quota%1$s", "anyExitCode": true},
          {"kind": "rate_limited", "pattern": "^litellm\\\\.RateLimitError%1$s", "anyExitCode": true},
          {"kind": "overloaded", "pattern": "^litellm\\\\.(InternalServer|ServiceUnavailable)Error%1$s", "anyExitCode": true}]}"""
            .formatted(NOT_RETRIED),
        agent ->
            agent
                .withCommand(
                    "aider",
                    "--yes-always",
                    "--no-pretty",
                    "--no-fancy-input",
                    "--no-check-update",
                    "--no-show-model-warnings",
                    "--no-auto-commits",
                    "--no-dirty-commits",
                    "--no-gitignore",
                    "--no-detect-urls",
                    "--message={prompt}")
                .withDistribution(Distribution.pip("aider-chat"))
                .withAuthentication(CodingAgents.anyProvider())
                .withLlmRules(CodingAgents.providerRules("OPENAI_API_BASE", "AIDER_MODEL"))
                .withModelAccess(
                    CodingAgents.anyProviderAccess("OPENAI_API_BASE")
                        .withEnvironment(
                            Map.of(
                                "AIDER_ANALYTICS",
                                "false",
                                "LITELLM_LOCAL_MODEL_COST_MAP",
                                "True")))
                .withProbe(new VersionProbe("aider"))
                .withVerified("from its docs"));
  }

  public static AgentModule amp() {
    return entry(
        "amp",
        "Amp",
        "https://ampcode.com",
        """
        {"resume": ["threads", "continue", "{id}"],
         "jsonl": [
          {"when": {"type": "system", "subtype": "init"}, "take": {"conversation": "session_id"}},
          {"when": {"type": "assistant"}, "each": "message.content", "where": {"type": "text"}, "take": {"message": "text"}},
          {"when": {"type": "assistant"}, "each": "message.content", "where": {"type": "tool_use"},
           "take": {"call": "id", "tool": "name", "input": "input"}},
          {"when": {"type": "assistant"},
           "take": {"inputTokens": "message.usage.input_tokens", "outputTokens": "message.usage.output_tokens",
                    "cachedTokens": "message.usage.cache_read_input_tokens",
                    "cacheWriteTokens": "message.usage.cache_creation_input_tokens"}},
          {"when": {"type": "user"}, "each": "message.content", "where": {"type": "tool_result"},
           "take": {"call": "tool_use_id", "output": "content", "failed": "is_error"}},
          {"when": {"type": "user"}},
          {"when": {"type": "result"}, "take": {"result": "result", "error": "error"}}]}""",
        agent ->
            agent
                .withCommand(
                    "amp",
                    "{arguments}",
                    "--execute",
                    "--stream-json",
                    "--no-archive-after-execute")
                .withDistribution(Distribution.npm("@ampcode/cli"))
                // Signed out, it would read the prompt as a login code.
                .withAuthentication(
                    Authentication.by(Authentication.Mode.API_KEY, "amp login", "AMP_API_KEY"))
                .withProfile(
                    new Profile(List.of(), List.of(".local/share/amp/secrets.json"))
                        .withInstructions(".config/amp/AGENTS.md")
                        .withSkills(".config/agents/skills"))
                .withModelAccess(
                    ModelAccess.of(
                            ModelProvider.at("ampcode.com")
                                .withKeys("AMP_API_KEY")
                                .withBaseUrls("AMP_URL"))
                        .withSignInHosts("ampcode.com")
                        .withEnvironment(Map.of("AMP_SKIP_UPDATE_CHECK", "1")))
                .withProbe(new VersionProbe("amp"))
                .withVerified("from its docs and --help"));
  }

  /** It has no {@code --version}, and so no probe. */
  public static AgentModule miniSweAgent() {
    return entry(
        "mini-swe-agent",
        "mini-swe-agent",
        "https://mini-swe-agent.com",
        "{\"model\": [\"--model={model}\"]}",
        agent ->
            agent
                .withCommand("mini", "--yolo", "--exit-immediately", "--task={prompt}")
                // Otherwise its first run asks questions.
                .withEnvironment(Map.of("MSWEA_CONFIGURED", "true", "MSWEA_SILENT_STARTUP", "1"))
                .withDistribution(Distribution.pip("mini-swe-agent"))
                .withAuthentication(CodingAgents.anyProvider())
                .withLlmRules(CodingAgents.providerRules("OPENAI_API_BASE", "MSWEA_MODEL_NAME"))
                .withModelAccess(
                    CodingAgents.anyProviderAccess("OPENAI_API_BASE")
                        .withEnvironment(Map.of("LITELLM_LOCAL_MODEL_COST_MAP", "True")))
                .withVerified("from its source"));
  }

  private static AgentModule entry(
      String id,
      String label,
      String homepage,
      String recipe,
      UnaryOperator<AgentDescriptor> details) {
    AgentModule protocol = OneShotAgent.module(id);
    return protocol.describedAs(
        details.apply(
            CodingAgents.describe(protocol.descriptor(), label, homepage)
                .withSettings(Json.parseObject(recipe.getBytes(UTF_8)))));
  }
}
