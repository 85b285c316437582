package dev.drover.platform.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code agents}: a new agent, a named instance, or changes to an agent that
 * exists.
 *
 * @param origin the file and line, for messages
 * @param providerName whose API serves its models, for the {@code gen_ai.provider.name} of spans
 * @param features in place of those that its protocol or type has, unless empty
 * @param settings for the agent's module. Every scalar in them is text.
 */
public record AgentConfig(
    String id,
    String origin,
    @Nullable String protocol,
    @Nullable String type,
    @Nullable String label,
    @Nullable String providerName,
    List<String> command,
    @Nullable Path path,
    Map<String, String> env,
    List<String> capabilities,
    List<String> features,
    @Nullable Duration timeout,
    @Nullable Duration stallTimeout,
    List<Mcp> mcpServers,
    ObjectNode settings,
    AgentSetup setup) {
  /** An MCP server: a command with variables, or a URL with headers. */
  public record Mcp(
      String name, List<String> command, @Nullable String url, Map<String, String> values) {}

  static AgentConfig lineAgent(String id, String origin, List<String> command) {
    return new AgentConfig(
        id,
        origin,
        "lines",
        null,
        null,
        null,
        command,
        null,
        Map.of(),
        List.of(),
        List.of(),
        null,
        null,
        List.of(),
        Json.object(),
        AgentSetup.NONE);
  }

  /** Reads an entry. Relative paths start at {@code directory}. */
  static AgentConfig of(String id, YamlValue value, Path directory) {
    YamlSection agent = value.section();
    ObjectNode settings = Json.object();
    agent.entries("settings").forEach((key, setting) -> settings.set(key, setting.tree()));
    return new AgentConfig(
        id,
        value.origin(),
        agent.get("protocol").map(YamlValue::text).orElse(null),
        agent.get("type").map(YamlValue::text).orElse(null),
        agent.get("label").map(YamlValue::text).orElse(null),
        agent.get("providerName").map(YamlValue::text).orElse(null),
        command(agent, directory),
        agent.get("path").map(YamlValue::path).orElse(null),
        agent.texts("env"),
        agent.list("capabilities", YamlValue::text),
        agent.list("features", YamlValue::text),
        agent.get("timeout").map(YamlValue::duration).orElse(null),
        agent.get("stallTimeout").map(YamlValue::duration).orElse(null),
        agent.entries("mcpServers").entrySet().stream()
            .map(server -> mcp(server.getKey(), server.getValue(), directory))
            .toList(),
        settings,
        AgentSetup.of(agent, directory));
  }

  private static Mcp mcp(String name, YamlValue value, Path directory) {
    boolean remote = value.entries().containsKey("url");
    YamlSection server =
        remote ? value.sectionOfOnly("url", "headers") : value.sectionOfOnly("command", "env");
    Mcp mcp =
        new Mcp(
            name,
            command(server, directory),
            server.get("url").map(YamlValue::text).orElse(null),
            server.texts(remote ? "headers" : "env"));
    if (!name.matches("[\\w-]+") || (mcp.url() == null && mcp.command().isEmpty())) {
      throw value.mustBe(
          "named with letters, digits, '-' and '_', and have a 'command' or a 'url'");
    }
    return mcp;
  }

  private static List<String> command(YamlSection section, Path directory) {
    return CommandWords.anchor(
        section.get("command").map(YamlValue::words).orElse(List.of()), directory);
  }

  /** Leaves out the variables, which hold secrets. */
  @Override
  public String toString() {
    return id + " (" + origin + ")";
  }
}
