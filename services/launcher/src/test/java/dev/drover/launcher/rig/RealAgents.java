package dev.drover.launcher.rig;

import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Sets a machine up with the pinned agent CLIs, a fresh home and a dummy key, all pointed at the
 * model stub.
 */
public final class RealAgents {
  private static final List<String> PROGRAMS =
      List.of("claude", "codex", "gemini", "opencode", "copilot", "qwen", "cline", "goose", "pi");

  private static final String CONFIGURATION =
      """
      agents:
        claude:
          env: {LLM_BASE_URL: "ROOT", LLM_API_KEY: KEY, CLAUDE_CODE_ENABLE_TODO_TOOLS: 1, ENABLE_TOOL_SEARCH: false}
        codex:
          env: {LLM_BASE_URL: "ROOT/v1", LLM_API_KEY: KEY}
        gemini:
          env: {LLM_BASE_URL: "ROOT", LLM_API_KEY: KEY, LLM_MODEL: gemini-2.5-pro, GEMINI_CLI_TRUST_WORKSPACE: true}
        opencode:
          env: {OPENCODE_DISABLE_AUTOUPDATE: 1, OPENCODE_DISABLE_MODELS_FETCH: 1, OPENCODE_DISABLE_LSP_DOWNLOAD: 1,
                OPENCODE_DISABLE_DEFAULT_PLUGINS: 1, npm_config_offline: true}
        copilot:
          env: {LLM_BASE_URL: "ROOT/v1", LLM_API_KEY: KEY, LLM_MODEL: stub-model, COPILOT_OFFLINE: true, COPILOT_AUTO_UPDATE: false}
        qwen:
          env: {LLM_BASE_URL: "ROOT/v1", LLM_API_KEY: KEY, LLM_MODEL: qwen3-vl-plus}
        cline:
          env: {LLM_API_KEY: KEY, CLINE_PROVIDER: openai-compatible, CLINE_NO_AUTO_UPDATE: 1}
        goose:
          env: &goose {LLM_BASE_URL: "ROOT/v1", LLM_API_KEY: KEY, LLM_MODEL: gpt-5, GOOSE_PROVIDER: openai,
                GOOSE_DISABLE_KEYRING: 1, GOOSE_TELEMETRY_ENABLED: false, GOOSE_PROVIDER_SKIP_BACKOFF: true}
        pi:
          env: {PI_OFFLINE: 1}
      """;

  private static final Map<String, String> FILES =
      Map.of(
          ".codex/config.toml",
              """
          model_provider = 'stub'
          check_for_update_on_startup = false
          model_providers.stub = {name = 'Stub', base_url = 'ROOT/v1', wire_api = 'responses'}
          analytics.enabled = false
          feedback.enabled = false
          tools.update_plan.enabled = true
          features.plugins = false
          """,
          ".gemini/settings.json", quiet("gemini-api-key", "'maxAttempts': 1, ", ""),
          ".qwen/settings.json", quiet("openai", "", "'generationConfig': {'maxRetries': 0}"),
          ".pi/agent/settings.json", "{'retry': {'baseDelayMs': 1}}",
          ".config/opencode/opencode.json",
              """
          {'model': 'stub/stub-model', 'enabled_providers': ['stub'], 'autoupdate': false, 'share': 'disabled',
           'provider': {'stub': {'npm': '@ai-sdk/openai-compatible', 'options': {'baseURL': 'ROOT/v1', 'apiKey': 'KEY'},
             'models': {'stub-model': {'reasoning': true, 'limit': {'context': 200000, 'output': 8000},
               'modalities': {'input': ['text', 'image'], 'output': ['text']}}, 'other-model': {}}}}}""",
          ".cline/data/settings/providers.json",
              """
          {'version': 1, 'lastUsedProvider': 'openai-compatible', 'providers': {'openai-compatible': {
            'settings': {'provider': 'openai-compatible', 'apiKey': 'KEY', 'model': 'stub-model', 'baseUrl': 'ROOT/v1'},
            'updatedAt': '2026-01-01T00:00:00.000Z', 'tokenSource': 'manual'}}}""",
          ".pi/agent/models.json",
              """
          {'providers': {'stub': {'baseUrl': 'ROOT/v1', 'api': 'openai-completions', 'apiKey': 'KEY',
            'models': [{'id': 'stub-model', 'reasoning': true, 'input': ['text', 'image']}, {'id': 'other-model'}]}}}""");

  private RealAgents() {}

  /** {@code moreAgents} are further entries of drover.yaml, indented by two. */
  public static Machine machine(Path directory, String moreAgents) {
    Machine machine = new Machine(directory).configure(pointed(CONFIGURATION + moreAgents));
    Stream.of(
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_AUTOUPDATER")
        .forEach(name -> machine.set(name, "1"));
    // Gemini CLI and Qwen Code otherwise spend a fifth of each start on compiling themselves.
    machine.set("NODE_COMPILE_CACHE", Machine.CHECKOUT.resolve("target/node-cache").toString());
    machine.set("TMPDIR", Disk.privateDirectory(directory.resolve("tmp")).toString());
    FILES.forEach(
        (path, text) ->
            Machine.write(machine.home.resolve(path), pointed(text).replace('\'', '"')));
    PROGRAMS.forEach(new Offline(machine)::install);
    return machine;
  }

  /** A model that the agent does not start with. */
  public static String otherModel(String agent) {
    return switch (agent) {
      case "opencode", "pi" -> "stub/other-model";
      case "gemini" -> "gemini-3.8-flash";
      default -> "other-model";
    };
  }

  private static String pointed(String text) {
    return text.replace("ROOT", Offline.URL).replaceAll("\\bKEY\\b", Offline.KEY);
  }

  /** The settings of Gemini CLI or its fork, with more of two of their sections. */
  private static String quiet(String auth, String general, String model) {
    return """
        {'security': {'auth': {'selectedType': '%s'}}, 'privacy': {'usageStatisticsEnabled': false}, 'model': {%s},
         'general': {%s'enableAutoUpdate': false, 'enableAutoUpdateNotification': false}, 'telemetry': {'enabled': false}}"""
        .formatted(auth, model, general);
  }
}
