package dev.drover.launcher.mcp;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.McpServer;
import dev.drover.agent.McpSettings;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.RelaunchArguments;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import dev.drover.modules.BuiltIns;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Gives an agent's CLI on this machine {@code drover mcp} as an MCP server. */
@Command(
    name = "connect",
    description = "Print or write the settings that let an agent's own CLI dispatch tasks.")
public final class ConnectCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "AGENT",
      description = "The agent whose CLI gets the settings, such as claude.")
  private String agent = "";

  @Option(names = "--write", description = "Have that CLI add them to your own settings.")
  private boolean write;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() {
    AgentDescriptor cli = find();
    McpSettings settings = cli.mcpSettings().orElseThrow();
    McpServer drover =
        new McpServer(
            "drover",
            Stream.of(RelaunchArguments.command(), List.of("mcp"), gatewayOptions.flags())
                .flatMap(List::stream)
                .toList(),
            null,
            Map.of());
    if (write) {
      new UserAgentCli(cli).add(drover);
      System.err.println(cli.label() + " has the MCP server 'drover' from its next start.");
    } else {
      System.err.println(
          "Merge this into ~/%s%s:"
              .formatted(settings.file(), settings.add().isEmpty() ? "" : ", or pass --write"));
      System.out.print(settings.textFor(drover));
    }
    if (gatewayOptions.server().givenToken().isPresent()) {
      System.err.println(
          "The settings hold no token, and a CLI may not pass DROVER_TOKEN on. Keep it in "
              + gatewayOptions.server().tokenFile()
              + ".");
    }
    if (gatewayOptions.isRemote() && !System.getenv().getOrDefault("DROVER_CA", "").isEmpty()) {
      System.err.println("Add DROVER_CA to that server's variables, as a CLI may not pass it on.");
    }
    return 0;
  }

  /** Only built-in agents: a drover.yaml in this directory must not choose what is run. */
  private AgentDescriptor find() {
    List<AgentDescriptor> known =
        BuiltIns.agents().stream()
            .map(AgentModule::descriptor)
            .filter(each -> each.mcpSettings().isPresent())
            .toList();
    return known.stream()
        .filter(each -> each.id().equals(agent))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "Drover does not know the MCP settings of '%s'. Choose one of %s, or give it the command: drover mcp"
                        .formatted(
                            Text.oneLine(agent, 64),
                            known.stream()
                                .map(AgentDescriptor::id)
                                .collect(Collectors.joining(", ")))));
  }
}
