package dev.drover.launcher.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.Catalog;
import dev.drover.agent.Feature;
import dev.drover.agent.McpServer;
import dev.drover.agent.ModelProvider;
import dev.drover.agent.Origin;
import dev.drover.agent.Profile;
import dev.drover.agent.Scope;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.modules.BuiltIns;
import dev.drover.modules.openai.ChatAgents;
import dev.drover.platform.config.AgentConfig;
import dev.drover.platform.config.AgentSetup;
import dev.drover.platform.config.Config;
import dev.drover.platform.config.RemoteAgentSettings;
import dev.drover.worker.agents.Agents;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds a worker's catalog: the built-in agents, then the plugins', then the configured ones. */
public final class CatalogBuilder {
  private static final String FILE = "file";

  private CatalogBuilder() {}

  public static Catalog catalog(Config config, RemoteAgentSettings remoteAgent) {
    List<AgentModule> modules = new ArrayList<>(BuiltIns.agents());
    Stream.concat(config.plugins().stream(), remoteAgent.plugins().stream())
        .distinct()
        .forEach(jar -> modules.addAll(Plugins.load(jar)));
    Catalog catalog = new Catalog(modules);
    // Instances come last, so that they have the changes to their types.
    for (AgentConfig entry :
        Stream.concat(config.agents().stream(), remoteAgent.processAgent().stream())
            .sorted(Comparator.comparing(agent -> agent.type() != null))
            .toList()) {
      Optional<AgentModule> existing = catalog.find(entry.id());
      AgentModule base = baseOf(entry, existing, catalog);
      AgentModule configured = base.describedAs(configure(base.descriptor(), entry));
      existing.ifPresentOrElse(
          old -> modules.set(modules.indexOf(old), configured), () -> modules.add(configured));
      catalog = new Catalog(modules);
    }
    return new Catalog(modules, BuiltIns.protocols());
  }

  /**
   * An entry with a protocol is a new agent, and one with a type an instance. Any other changes the
   * agent that has its id.
   */
  private static AgentModule baseOf(
      AgentConfig entry, Optional<AgentModule> existing, Catalog catalog) {
    String type = entry.type();
    if (type == null) {
      return existing.filter(module -> entry.protocol() == null).orElseGet(() -> define(entry));
    }
    if (entry.protocol() != null) {
      throw mistake(entry, "has a 'type' and a 'protocol'. Keep one.");
    }
    List<String> known =
        catalog.modules().stream().map(module -> module.descriptor().id()).toList();
    AgentModule base =
        catalog
            .find(type)
            .orElseThrow(
                () ->
                    mistake(entry, "has the unknown type '" + type + "'. " + advice(type, known)));
    return base.describedAs(base.descriptor().instance(entry.id(), FILE, entry.origin()));
  }

  private static AgentModule define(AgentConfig entry) {
    SortedMap<String, Function<String, AgentModule>> protocols = BuiltIns.protocols();
    String name = requireNonNullElse(entry.protocol(), "").toLowerCase(Locale.ROOT);
    Function<String, AgentModule> protocol = protocols.get(name);
    if (protocol == null && !name.isEmpty()) {
      throw mistake(
          entry,
          "has the unknown protocol '"
              + Text.oneLine(name, 40)
              + "'. Use one of "
              + String.join(", ", protocols.keySet())
              + ".");
    }
    if (protocol == null) {
      throw mistake(
          entry,
          "needs a 'protocol' ("
              + String.join(", ", protocols.keySet())
              + "), or the 'type' that it is an instance of.");
    }
    if (!name.equals(ChatAgents.PROTOCOL)
        && (entry.command().isEmpty() || entry.command().get(0).isBlank())) {
      throw mistake(entry, "needs a 'command', such as [python3, bot.py].");
    }
    AgentModule module = protocol.apply(entry.id());
    return module.describedAs(
        module.descriptor().withOrigin(new Origin(FILE, entry.origin(), null, null)));
  }

  private static AgentDescriptor configure(AgentDescriptor base, AgentConfig entry) {
    Origin origin = base.origin();
    AgentDescriptor agent =
        base.withOrigin(
                new Origin(origin.kind(), entry.origin(), origin.className(), origin.type()))
            .withEnvironment(entry.env())
            .withSettings(entry.settings());
    if (!entry.command().isEmpty()) {
      agent = agent.withCommand(commandOf(base, entry));
    }
    if (entry.label() != null) {
      agent = agent.withLabel(entry.label());
    }
    if (entry.path() != null) {
      agent = agent.withPath(entry.path().toString());
    }
    if (!entry.capabilities().isEmpty()) {
      agent = agent.withCapabilities(entry.capabilities());
    }
    if (!entry.features().isEmpty()) {
      agent =
          agent.withFeatures(entry.features().stream().map(name -> feature(name, entry)).toList());
    }
    if (entry.timeout() != null) {
      agent = agent.withTimeout(entry.timeout());
    }
    if (entry.providerName() != null) {
      agent = agent.withProviderName(entry.providerName());
    }
    if (entry.stallTimeout() != null) {
      agent = agent.withStallTimeout(entry.stallTimeout());
    }
    Map<String, McpServer> servers = new LinkedHashMap<>();
    Stream.concat(
            base.mcpServers().stream(),
            entry.mcpServers().stream()
                .map(mcp -> new McpServer(mcp.name(), mcp.command(), mcp.url(), mcp.values())))
        .forEach(server -> servers.put(server.name(), server));
    return setUp(agent.withMcpServers(List.copyOf(servers.values())), entry.setup());
  }

  private static AgentDescriptor setUp(AgentDescriptor base, AgentSetup setup) {
    AgentDescriptor agent = base;
    if (!setup.scopes().isEmpty()) {
      agent =
          agent.withScopes(
              setup.scopes().stream()
                  .map(scope -> Scope.valueOf(scope.toUpperCase(Locale.ROOT)))
                  .toList());
    }
    if (setup.install() != null) {
      agent = agent.withDistribution(Agents.distributionOf(setup.install()));
    }
    for (AgentSetup.Provider provider : setup.providers()) {
      agent = agent.withSecrets(provider.keys().toArray(String[]::new));
    }
    agent =
        agent.withModelAccess(
            agent
                .modelAccess()
                .withProviders(
                    setup.providers().stream()
                        .map(
                            provider ->
                                new ModelProvider(
                                    provider.keys(),
                                    provider.hosts(),
                                    Stream.ofNullable(provider.baseUrl()).toList(),
                                    true))
                        .toList()));
    AgentSetup.Auth auth = setup.auth();
    if (auth != null) {
      agent =
          agent.withAuthentication(
              new Authentication(
                  Authentication.Mode.valueOf(
                      auth.mode().toUpperCase(Locale.ROOT).replace('-', '_')),
                  auth.keys(),
                  auth.login()));
    }
    AgentSetup.ProfilePaths places = setup.profile();
    return places == null
        ? agent
        : agent.withProfile(
            new Profile(
                places.state(), places.credentials(), places.instructions(), places.skills()));
  }

  /** A program alone keeps the arguments that make it speak its protocol. */
  private static List<String> commandOf(AgentDescriptor base, AgentConfig entry) {
    boolean keepsArguments = entry.command().size() == 1 && base.verified().isPresent();
    return keepsArguments
        ? Stream.concat(entry.command().stream(), base.command().stream().skip(1)).toList()
        : entry.command();
  }

  private static Feature feature(String name, AgentConfig entry) {
    return Stream.of(Feature.values())
        .filter(feature -> feature.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                mistake(
                    entry,
                    "has the unknown feature '"
                        + name
                        + "'. "
                        + advice(
                            name, Stream.of(Feature.values()).map(Feature::toString).toList())));
  }

  private static String advice(String typed, List<String> known) {
    return Text.nearest(typed, known)
        .map(near -> "Did you mean '" + near + "'?")
        .orElse("Choose one of " + String.join(", ", known) + ".");
  }

  private static DroverException mistake(AgentConfig entry, String sentence) {
    return ErrorCode.INVALID_CONFIG.exception(
        entry.origin() + ": The agent '" + entry.id() + "' " + sentence);
  }
}
