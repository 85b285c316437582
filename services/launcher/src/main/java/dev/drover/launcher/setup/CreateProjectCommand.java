package dev.drover.launcher.setup;

import dev.drover.launcher.commands.CheckOptions;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.ProjectFiles;
import dev.drover.launcher.commands.RecoveryOptions;
import dev.drover.launcher.commands.WorkspaceOptions;
import dev.drover.model.api.Project;
import dev.drover.platform.config.CommandWords;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a project. */
@Command(name = "create", description = "Make a project, or replace the one with this id.")
final class CreateProjectCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "The project's id.")
  private String id = "";

  @Mixin private WorkspaceOptions place = new WorkspaceOptions();

  @Option(
      names = "--instructions",
      paramLabel = "FILE",
      description = "Markdown for every agent to read.")
  private @Nullable Path instructions;

  @Option(names = "--skill", paramLabel = "DIR", description = "A folder with a SKILL.md.")
  private List<Path> skills = new ArrayList<>();

  @Option(names = "--mcp", paramLabel = "NAME=COMMAND|URL", description = "An MCP server.")
  private Map<String, String> servers = new LinkedHashMap<>();

  @Option(
      names = "--mcp-config",
      paramLabel = "FILE",
      description = "A JSON file that lists more under 'mcpServers'.")
  private @Nullable Path mcpConfig;

  @Option(names = "--browser", description = "Add an MCP server that drives a headless browser.")
  private boolean browser;

  @Option(names = "--sandbox", paramLabel = "KIND", description = "host, bubblewrap or container.")
  private @Nullable String sandbox;

  @Option(
      names = "--keep-sandbox",
      description = "Keep each agent's home in the sandbox from session to session.")
  private boolean keepSandbox;

  @Option(
      names = "--worker-selector",
      paramLabel = "KEY=VALUE",
      description = "A label that its workers must have.")
  private Map<String, String> selector = new HashMap<>();

  @Option(
      names = "--allow-host",
      paramLabel = "HOST",
      split = ",",
      description =
          "A host that its sessions may reach through an egress proxy, besides the operator's.")
  private List<String> allowHosts = new ArrayList<>();

  @Mixin private CheckOptions verify = new CheckOptions();

  @Mixin private RecoveryOptions recovery = new RecoveryOptions();

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    Map<String, Project.Mcp> all =
        new LinkedHashMap<>(mcpConfig == null ? Map.of() : ProjectFiles.serversIn(mcpConfig));
    servers.forEach(
        (name, text) ->
            all.put(
                name,
                text.matches("https?://.*")
                    ? new Project.Mcp(List.of(), Map.of(), text, Map.of())
                    : new Project.Mcp(CommandWords.split(text), Map.of(), null, Map.of())));
    Project project =
        new Project(
            id,
            place.given(gatewayOptions),
            instructions == null ? null : ProjectFiles.textOf(instructions),
            skills.stream().map(ProjectFiles::skillIn).toList(),
            all,
            browser,
            sandbox,
            keepSandbox,
            selector,
            recovery.over(null),
            recovery.onFailure(),
            allowHosts,
            verify.over(null));
    gatewayOptions.startedClient().projects().save(project);
    System.err.println("Try it with: drover run AGENT --project " + id);
    return 0;
  }
}
