package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Feature;
import dev.drover.agent.McpServer;
import dev.drover.model.Ids;
import dev.drover.model.api.Project;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The instructions, skills and MCP servers that a project and a session give an agent, as the files
 * and variables from which that agent reads them.
 */
final class AgentCustomization {
  static final String TOKEN = "DROVER_TOKEN";

  /** Not the name that {@code drover connect} uses, as a CLI may merge two servers of one name. */
  private static final String DELEGATION = "delegation";

  private static final String PROXY_INSTRUCTIONS =
      """
      Your only way to the network is a proxy, which HTTPS_PROXY names. A 403 from it, as on CONNECT, \
      means that the host is not allowed: tell the user which host you need, and look for no other way. \
      Keys that begin with `drover-placeholder-` are placeholders; use them as they are, and the proxy \
      puts the real key in the request's credential header.
      """;

  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)}");

  /** By their paths in the agent's home. */
  final Map<String, byte[]> files = new HashMap<>();

  final Map<String, McpServer> servers = new LinkedHashMap<>();
  final Map<String, String> variables = new HashMap<>();
  final List<String> warnings = new ArrayList<>();

  private final AgentDescriptor agent;

  AgentCustomization(AgentDescriptor agent) {
    this.agent = agent;
    agent.mcpServers().forEach(server -> servers.put(server.name(), server));
  }

  /** The instructions in {@code users}, a home that the agent would otherwise have, come first. */
  void addInstructions(Project project, @Nullable Path users) {
    String place = agent.profile().instructions();
    if (project.instructions() == null) {
      return;
    }
    if (place == null) {
      goesWithout("instructions");
      return;
    }
    String own =
        users != null && Files.isRegularFile(users.resolve(place))
            ? new String(Disk.read(users.resolve(place)), UTF_8).stripTrailing() + "\n\n"
            : "";
    files.put(place, (own + project.instructions()).getBytes(UTF_8));
  }

  /** After any other instructions. An agent with no place for them has the proxy's own refusals. */
  void addProxyInstructions() {
    String place = agent.profile().instructions();
    if (place != null) {
      String before =
          files.containsKey(place)
              ? new String(files.get(place), UTF_8).stripTrailing() + "\n\n"
              : "";
      files.put(place, (before + PROXY_INSTRUCTIONS).getBytes(UTF_8));
    }
  }

  void addSkills(List<Project.Skill> skills) {
    String place = agent.profile().skills();
    if (place != null) {
      for (Project.Skill skill : skills) {
        String folder = place + "/" + skill.name() + "/";
        skill.files().forEach((path, text) -> files.put(folder + path, text.getBytes(UTF_8)));
      }
    } else if (!skills.isEmpty()) {
      goesWithout("skills");
    }
  }

  /** {@code browser} is asked for only if it is of use. */
  void addServers(Project project, Map<String, String> values, Supplier<McpServer> browser) {
    if (!agent.has(Feature.MCP)) {
      if (project.browser() || !project.mcpServers().isEmpty()) {
        goesWithout("MCP servers");
      }
      return;
    }
    if (project.browser()) {
      McpServer server = browser.get();
      servers.put(server.name(), server);
    }
    project
        .mcpServers()
        .forEach(
            (name, server) -> {
              Map<String, String> filled = new TreeMap<>(server.values());
              filled.replaceAll((key, text) -> fill(text, values, project));
              servers.put(name, new McpServer(name, server.command(), server.url(), filled));
            });
  }

  /** The variables serve an agent that takes no MCP servers, and the scripts of one that does. */
  void addDelegation(URI gateway, String token) {
    String url = gateway.toString().replaceFirst("/+$", "");
    variables.put("DROVER_URL", url);
    variables.put(TOKEN, token);
    if (agent.has(Feature.MCP)) {
      servers.put(
          DELEGATION,
          new McpServer(
              DELEGATION, List.of(), url + "/mcp", Map.of("Authorization", "Bearer " + token)));
    } else {
      warnings.add(
          "Agent '%s' takes no MCP servers, so it can delegate only through DROVER_URL and DROVER_TOKEN."
              .formatted(agent.id()));
    }
  }

  /** Changes with anything that the agent would get. */
  String digest() {
    return Ids.digest(
        Json.text(new TreeMap<>(files)),
        Json.text(
            servers.values().stream()
                .map(
                    server ->
                        Arrays.asList(
                            server.name(),
                            server.command(),
                            server.url(),
                            new TreeMap<>(server.values())))
                .toList()));
  }

  private static String fill(String text, Map<String, String> values, Project project) {
    return REFERENCE
        .matcher(text)
        .replaceAll(use -> Matcher.quoteReplacement(valueOf(use.group(1), values, project)));
  }

  private static String valueOf(String name, Map<String, String> values, Project project) {
    return Optional.ofNullable(values.get(name))
        .orElseThrow(
            () ->
                ErrorCode.SECRET_NOT_FOUND.exception(
                    "An MCP server needs the secret %1$s. Run: drover projects env %2$s --set %1$s"
                        .formatted(name, project.id())));
  }

  private void goesWithout(String what) {
    warnings.add(
        "Agent '%s' has no place for a project's %s, so it goes without them."
            .formatted(agent.id(), what));
  }
}
