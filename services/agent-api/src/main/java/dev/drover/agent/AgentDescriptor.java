package dev.drover.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.probe.Probe;
import dev.drover.model.api.Abilities;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The facts about a kind of agent that services may know. Immutable. */
public final class AgentDescriptor {
  private String id;
  private final String protocol;
  private String label;
  private Set<Feature> features = Set.of();
  private List<String> capabilities = List.of();
  private List<String> command = List.of();
  private Map<String, String> environment = Map.of();
  private Set<String> secrets = Set.of();
  private Set<String> markers = Set.of();
  private @Nullable Duration timeout;
  private Authentication authentication = Authentication.NONE;
  private Profile profile = Profile.NONE;
  private List<LlmRule> llmRules = List.of();
  private ModelAccess modelAccess = ModelAccess.NONE;
  private boolean ownSandbox;
  private @Nullable StrictMode strictMode;
  private List<McpServer> mcpServers = List.of();
  private @Nullable McpSettings mcpSettings;
  private Origin origin = Origin.BUILT_IN;
  private @Nullable String providerName;
  private @Nullable String homepage;
  private @Nullable String install;
  private @Nullable String verified;
  private @Nullable String path;
  private @Nullable Duration stallTimeout;
  private ObjectNode settings = Json.object();
  private Set<Scope> scopes = Set.of(Scope.values());
  private @Nullable Distribution distribution;
  private @Nullable Probe probe;
  private Abilities fallback = Abilities.NONE;

  private AgentDescriptor(String id, String protocol) {
    this.id = id;
    this.protocol = protocol;
    this.label = id;
  }

  /** The id is what users type: lower-case letters, digits, '-' and '_'. */
  public static AgentDescriptor of(String id, String protocol) {
    return new AgentDescriptor(id, protocol);
  }

  public String id() {
    return id;
  }

  public String protocol() {
    return protocol;
  }

  /** Its name for people. */
  public String label() {
    return label;
  }

  public AgentDescriptor withLabel(String name) {
    return copy(descriptor -> descriptor.label = name);
  }

  public Set<Feature> features() {
    return features;
  }

  public boolean has(Feature feature) {
    return features.contains(feature);
  }

  public AgentDescriptor withFeatures(Feature... promised) {
    return withFeatures(List.of(promised));
  }

  public AgentDescriptor withFeatures(Collection<Feature> promised) {
    return copy(descriptor -> descriptor.features = Set.copyOf(promised));
  }

  public AgentDescriptor without(Feature... lacking) {
    return withFeatures(features.stream().filter(f -> !List.of(lacking).contains(f)).toList());
  }

  /** The kinds of work that it takes on, such as {@code code}. */
  public List<String> capabilities() {
    return capabilities;
  }

  public AgentDescriptor withCapabilities(List<String> kinds) {
    return copy(descriptor -> descriptor.capabilities = List.copyOf(kinds));
  }

  /** The program and its first arguments. Empty for an agent with no process. */
  public List<String> command() {
    return command;
  }

  public AgentDescriptor withCommand(String... words) {
    return withCommand(List.of(words));
  }

  public AgentDescriptor withCommand(List<String> words) {
    return copy(descriptor -> descriptor.command = List.copyOf(words));
  }

  /** Variables set for its process, over the worker's scrubbed ones. */
  public Map<String, String> environment() {
    return environment;
  }

  /** Adds to the variables. */
  public AgentDescriptor withEnvironment(Map<String, String> variables) {
    Map<String, String> merged = new HashMap<>(environment);
    merged.putAll(variables);
    return copy(descriptor -> descriptor.environment = Map.copyOf(merged));
  }

  /**
   * Variables of the worker that hold this agent's credentials. No other agent gets them. Its
   * authentication's keys count too.
   */
  public Set<String> secrets() {
    return Stream.concat(secrets.stream(), authentication.keys().stream())
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Adds to the secrets. */
  public AgentDescriptor withSecrets(String... names) {
    return copy(
        descriptor ->
            descriptor.secrets =
                Stream.concat(secrets.stream(), Stream.of(names))
                    .collect(Collectors.toUnmodifiableSet()));
  }

  /**
   * Variables that this agent sets for the programs that it runs. If Drover is one of those, they
   * would make an agent think itself nested, so no agent inherits them.
   */
  public Set<String> markers() {
    return markers;
  }

  public AgentDescriptor withMarkers(String... names) {
    return copy(descriptor -> descriptor.markers = Set.of(names));
  }

  /** How long a turn may take. */
  public Optional<Duration> timeout() {
    return Optional.ofNullable(timeout);
  }

  public AgentDescriptor withTimeout(Duration limit) {
    return copy(descriptor -> descriptor.timeout = limit);
  }

  public Authentication authentication() {
    return authentication;
  }

  public AgentDescriptor withAuthentication(Authentication value) {
    return copy(descriptor -> descriptor.authentication = value);
  }

  public Profile profile() {
    return profile;
  }

  public AgentDescriptor withProfile(Profile value) {
    return copy(descriptor -> descriptor.profile = value);
  }

  public List<LlmRule> llmRules() {
    return llmRules;
  }

  public AgentDescriptor withLlmRules(List<LlmRule> value) {
    return copy(descriptor -> descriptor.llmRules = List.copyOf(value));
  }

  /** Where its model is, for a worker with an egress proxy. */
  public ModelAccess modelAccess() {
    return modelAccess;
  }

  public AgentDescriptor withModelAccess(ModelAccess value) {
    return copy(descriptor -> descriptor.modelAccess = value);
  }

  /**
   * Whether its CLI runs commands in a sandbox of its own, for which it needs user namespaces
   * inside Drover's.
   */
  public boolean hasOwnSandbox() {
    return ownSandbox;
  }

  public AgentDescriptor withOwnSandbox() {
    return copy(descriptor -> descriptor.ownSandbox = true);
  }

  /** Empty if its CLI has no switch that makes it ignore a workspace's settings. */
  public Optional<StrictMode> strictMode() {
    return Optional.ofNullable(strictMode);
  }

  public AgentDescriptor withStrictMode(StrictMode value) {
    return copy(descriptor -> descriptor.strictMode = value);
  }

  public List<McpServer> mcpServers() {
    return mcpServers;
  }

  public AgentDescriptor withMcpServers(List<McpServer> value) {
    return copy(descriptor -> descriptor.mcpServers = List.copyOf(value));
  }

  /** Where its CLI keeps its user's own MCP servers, for {@code drover connect}. */
  public Optional<McpSettings> mcpSettings() {
    return Optional.ofNullable(mcpSettings);
  }

  public AgentDescriptor withMcpSettings(McpSettings value) {
    return copy(descriptor -> descriptor.mcpSettings = value);
  }

  /**
   * @deprecated Internal to Drover. It stays only for compatibility.
   */
  @Deprecated
  public Origin origin() {
    return origin;
  }

  /**
   * @deprecated Internal to Drover. It stays only for compatibility.
   */
  @Deprecated
  public AgentDescriptor withOrigin(Origin value) {
    return copy(descriptor -> descriptor.origin = value);
  }

  /**
   * Whose API serves its models, as OpenTelemetry's {@code gen_ai.provider.name} has it. Empty for
   * an agent that can call many providers.
   */
  public Optional<String> providerName() {
    return Optional.ofNullable(providerName);
  }

  public AgentDescriptor withProviderName(String name) {
    return copy(descriptor -> descriptor.providerName = name);
  }

  public Optional<String> homepage() {
    return Optional.ofNullable(homepage);
  }

  public AgentDescriptor withHomepage(String value) {
    return copy(descriptor -> descriptor.homepage = value);
  }

  /** Where it may run. By default, both in a project and outside one. */
  public Set<Scope> scopes() {
    return scopes;
  }

  public AgentDescriptor withScopes(Collection<Scope> allowed) {
    return copy(descriptor -> descriptor.scopes = Set.copyOf(allowed));
  }

  /** What asks its CLI for its abilities. */
  public Optional<Probe> probe() {
    return Optional.ofNullable(probe);
  }

  public AgentDescriptor withProbe(Probe value) {
    return copy(descriptor -> descriptor.probe = value);
  }

  /** The abilities to show until a probe has succeeded. */
  public Abilities fallback() {
    return fallback;
  }

  public AgentDescriptor withFallback(Abilities value) {
    return copy(descriptor -> descriptor.fallback = value);
  }

  /** The package that Drover installs it from. */
  public Optional<Distribution> distribution() {
    return Optional.ofNullable(distribution);
  }

  public AgentDescriptor withDistribution(Distribution value) {
    return copy(descriptor -> descriptor.distribution = value);
  }

  /** The command line that a person installs it with, if it has no {@link #distribution}. */
  public Optional<String> install() {
    return Optional.ofNullable(install);
  }

  public AgentDescriptor withInstall(String value) {
    return copy(descriptor -> descriptor.install = value);
  }

  /** How this entry was checked, such as {@code real CLI 1.2.3} or {@code from its docs}. */
  public Optional<String> verified() {
    return Optional.ofNullable(verified);
  }

  public AgentDescriptor withVerified(String value) {
    return copy(descriptor -> descriptor.verified = value);
  }

  /** The directory that its sessions work in, unless they name another. */
  public Optional<String> path() {
    return Optional.ofNullable(path);
  }

  public AgentDescriptor withPath(String value) {
    return copy(descriptor -> descriptor.path = value);
  }

  /** How long it may be silent in a turn, with no tool running and no question open. */
  public Optional<Duration> stallTimeout() {
    return Optional.ofNullable(stallTimeout);
  }

  public AgentDescriptor withStallTimeout(Duration value) {
    return copy(descriptor -> descriptor.stallTimeout = value);
  }

  /**
   * Options that only the agent's module understands. From a configuration file, every scalar is
   * text.
   */
  public ObjectNode settings() {
    return settings.deepCopy();
  }

  /** Adds to the settings, replacing whole any top-level key that is already there. */
  public AgentDescriptor withSettings(ObjectNode more) {
    return copy(descriptor -> descriptor.settings = settings().setAll(more.deepCopy()));
  }

  /** A named instance of this agent. */
  public AgentDescriptor instance(String name, String originKind, String place) {
    return copy(
        descriptor -> {
          descriptor.id = name;
          descriptor.label = name;
          descriptor.origin = new Origin(originKind, place, null, id);
        });
  }

  private AgentDescriptor copy(Consumer<AgentDescriptor> change) {
    AgentDescriptor copy = new AgentDescriptor(id, protocol);
    copy.label = label;
    copy.features = features;
    copy.capabilities = capabilities;
    copy.command = command;
    copy.environment = environment;
    copy.secrets = secrets;
    copy.markers = markers;
    copy.timeout = timeout;
    copy.authentication = authentication;
    copy.profile = profile;
    copy.llmRules = llmRules;
    copy.modelAccess = modelAccess;
    copy.ownSandbox = ownSandbox;
    copy.strictMode = strictMode;
    copy.mcpServers = mcpServers;
    copy.mcpSettings = mcpSettings;
    copy.origin = origin;
    copy.providerName = providerName;
    copy.homepage = homepage;
    copy.install = install;
    copy.verified = verified;
    copy.path = path;
    copy.stallTimeout = stallTimeout;
    copy.settings = settings;
    copy.scopes = scopes;
    copy.distribution = distribution;
    copy.probe = probe;
    copy.fallback = fallback;
    change.accept(copy);
    return copy;
  }
}
