package dev.drover.worker.agents;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Catalog;
import dev.drover.agent.Distribution;
import dev.drover.agent.LlmRule;
import dev.drover.agent.McpServer;
import dev.drover.agent.ModelProvider;
import dev.drover.agent.process.Environment;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.Project;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.RegistryListing;
import dev.drover.platform.settings.StoredSettings;
import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The agents that this worker knows, each with the variables, secrets and credentials that it gets.
 * Thread-safe.
 */
public final class Agents {

  private static final Pattern URL_LOGIN = Pattern.compile("://[^/@\\s:]*:[^/@\\s]+@");

  private final WorkerSettings settings;
  private final Catalog baseCatalog;
  private final Function<String, Optional<Path>> installed;
  private volatile AgentsSnapshot snapshot;

  /** {@code installed} gives the directory of an agent's programs, if Drover has installed it. */
  public Agents(
      WorkerSettings settings, Catalog baseCatalog, Function<String, Optional<Path>> installed) {
    this.settings = settings;
    this.baseCatalog = baseCatalog;
    this.installed = installed;
    this.snapshot = new AgentsSnapshot(settings, baseCatalog, StoredSettings.EMPTY);
  }

  public static Distribution distributionOf(RegistryListing.Source source) {
    return source.npm() != null
        ? new Distribution(Distribution.Manager.NPM, source.npm(), source.leastVersion())
        : new Distribution(
            Distribution.Manager.PIP, requireNonNull(source.pip()), source.leastVersion());
  }

  /** Ignores a state that is older than the one that it has. */
  public synchronized void adopt(StoredSettings stored) {
    if (stored.position() > snapshot.stored.position()) {
      snapshot = new AgentsSnapshot(settings, baseCatalog, stored);
    }
  }

  public StoredSettings stored() {
    return snapshot.stored;
  }

  public List<AgentDescriptor> descriptors() {
    return snapshot.catalog.modules().stream().map(AgentModule::descriptor).toList();
  }

  public Optional<AgentDescriptor> descriptorOf(String agent) {
    return snapshot.catalog.find(agent).map(AgentModule::descriptor);
  }

  /** Looks at the disk. With the cluster's credentials. */
  public Optional<ConfiguredAgent> configuredAgent(String agent) {
    return configuredAgent(AgentUse.of(agent));
  }

  /** Looks at the disk. */
  public Optional<ConfiguredAgent> configuredAgent(AgentUse use) {
    AgentsSnapshot now = snapshot;
    return now.catalog
        .find(use.agent())
        .map(
            module ->
                configuredAgent(
                    module,
                    use,
                    AgentCredentials.of(
                        now.stored, module.descriptor().id(), use.owner(), use.project()),
                    now));
  }

  /** Looks at the disk. With nobody's credentials, to see whether it lacks anything else. */
  public ConfiguredAgent withoutCredentials(ConfiguredAgent agent) {
    return configuredAgent(agent.module(), agent.use(), AgentCredentials.NONE, snapshot);
  }

  /** Looks at the disk. The worker's own variables, without any agent's secrets. */
  public Map<String, String> neutralEnvironment() {
    return snapshot.catalog.environmentOf(AgentDescriptor.of("", ""), settings.environment());
  }

  /**
   * The project's values by name, with a placeholder for each that has hosts. Throws a {@link
   * DroverException} if one cannot be opened, or cannot be kept outside the sandbox.
   */
  public Map<String, String> valuesOf(Project project) {
    AgentsSnapshot now = snapshot;
    List<DecryptedSecrets.Secret> secrets = now.decrypted.ofProject(project.id());
    DecryptedSecrets.problemWith(secrets)
        .ifPresent(
            problem -> {
              throw ErrorCode.KEYSET_MISMATCH.exception(problem);
            });
    now.problemWithHostsOf(secrets)
        .ifPresent(
            problem -> {
              throw ErrorCode.SANDBOX_UNAVAILABLE.exception(
                  "Project '%s' cannot run on worker %s. %s"
                      .formatted(project.id(), settings.id(), problem));
            });
    return variablesOf(secrets);
  }

  /** Those of a project's values that must not leave the worker. */
  public Map<String, String> secretsOf(String project) {
    return secretValuesOf(snapshot.decrypted.ofProject(project));
  }

  /** Those of a project's secrets that have hosts. */
  public List<BoundSecret> boundSecretsOf(String project) {
    return boundAmong(snapshot.decrypted.ofProject(project));
  }

  private ConfiguredAgent configuredAgent(
      AgentModule module, AgentUse use, AgentCredentials credentials, AgentsSnapshot now) {
    AgentDescriptor agent = module.descriptor();
    String type = now.baseOf(agent).id();
    List<String> keys = KeyVariables.of(agent);
    CredentialSource source = credentials.source(keys);
    List<DecryptedSecrets.Secret> ofCluster = now.secretsOf(agent);
    Set<String> withheld =
        source == CredentialSource.CLUSTER ? Set.of() : credentialsOfCluster(agent, ofCluster, now);
    List<DecryptedSecrets.Secret> own =
        credentials.secrets(keys).stream()
            .filter(secret -> secret.name().owner() == null || settings.takesPersonalCredentials())
            .map(secret -> DecryptedSecrets.open(secret, settings.keys()))
            .toList();
    Set<String> replaced =
        own.stream().map(DecryptedSecrets.Secret::label).collect(Collectors.toSet());
    List<DecryptedSecrets.Secret> stored =
        Stream.concat(
                ofCluster.stream()
                    .filter(
                        secret ->
                            !withheld.contains(secret.label())
                                && !replaced.contains(secret.label())),
                own.stream())
            .toList();

    // Blanked first, so that no rule derives another variable from a withheld one.
    Map<String, String> variables = new HashMap<>();
    withheld.forEach(name -> variables.put(name, ""));
    variables.putAll(variablesOf(stored));
    Map<String, String> environment = environmentOf(agent.withEnvironment(variables), type, now);
    withheld.forEach(name -> environment.remove(name, ""));
    List<DecryptedSecrets.Secret> files =
        stored.stream()
            .filter(
                secret ->
                    secret.isFile()
                        && secret.content() != null
                        && agent.profile().credentials().contains(secret.label()))
            .toList();
    Map<String, String> secrets = secretsAmong(environment, agent);
    stored.forEach(secret -> secrets.remove(secret.label()));
    List<BoundSecret> bound = boundAmong(stored);
    bound.forEach(secret -> secrets.values().removeIf(secret.placeholder()::equals));
    secrets.putAll(secretValuesOf(stored));
    return new ConfiguredAgent(
        module,
        type,
        Map.copyOf(environment),
        secrets,
        bound,
        strayAmong(environment, agent, stored),
        files.stream().map(Agents::credentialOf).toList(),
        files.stream()
            .map(file -> requireNonNull(file.stored().name().agent()))
            .findFirst()
            .orElse(agent.id()),
        identityOf(agent, stored),
        problemWith(credentials).or(() -> now.problemWith(agent, stored)).orElse(null),
        use,
        source,
        own.stream()
            .filter(secret -> secret.stored().name().owner() != null)
            .map(DecryptedSecrets.Secret::label)
            .collect(Collectors.toUnmodifiableSet()));
  }

  /**
   * The names of all that signs the agent in for the cluster, whether stored, configured or
   * inherited.
   */
  private Set<String> credentialsOfCluster(
      AgentDescriptor agent, List<DecryptedSecrets.Secret> stored, AgentsSnapshot now) {
    Map<String, String> variables =
        new HashMap<>(now.catalog.environmentOf(agent, settings.environment()));
    stored.forEach(secret -> variables.put(secret.label(), secret.isFile() ? "" : secret.text()));
    Set<String> names = new HashSet<>(KeyVariables.credentialsAmong(variables, agent));
    stored.stream()
        .filter(secret -> secret.isFile() || secret.isBound())
        .forEach(secret -> names.add(secret.label()));
    return names;
  }

  private Optional<String> problemWith(AgentCredentials credentials) {
    return credentials.personal().isEmpty() || settings.takesPersonalCredentials()
        ? Optional.empty()
        : Optional.of(
            "Worker %s has no sandbox, so it takes no personal credentials. Ask an admin to set its sandbox.kind."
                .formatted(settings.id()));
  }

  /** Drover's own install comes first on the PATH. */
  private Map<String, String> environmentOf(
      AgentDescriptor agent, String type, AgentsSnapshot now) {
    Map<String, String> environment =
        new HashMap<>(now.catalog.environmentOf(agent, settings.environment()));
    installed
        .apply(type)
        .ifPresent(
            bin ->
                environment.merge(
                    Environment.pathKeyIn(environment),
                    bin.toString(),
                    (others, own) -> own + File.pathSeparator + others));
    return environment;
  }

  private static Credential credentialOf(DecryptedSecrets.Secret file) {
    return new Credential(
        file.label(),
        requireNonNull(file.content()),
        file.stored().setAt(),
        file.stored().changedAt());
  }

  private static Map<String, String> variablesOf(List<DecryptedSecrets.Secret> secrets) {
    return readable(secrets)
        .collect(
            Collectors.toMap(
                DecryptedSecrets.Secret::label,
                secret -> secret.isBound() ? secret.bound().placeholder() : secret.text()));
  }

  private static Map<String, String> secretValuesOf(List<DecryptedSecrets.Secret> secrets) {
    return readable(secrets)
        .filter(secret -> secret.isBound() || !secret.stored().plain())
        .collect(Collectors.toMap(DecryptedSecrets.Secret::label, DecryptedSecrets.Secret::text));
  }

  private static List<BoundSecret> boundAmong(List<DecryptedSecrets.Secret> secrets) {
    return readable(secrets)
        .filter(DecryptedSecrets.Secret::isBound)
        .map(DecryptedSecrets.Secret::bound)
        .toList();
  }

  private static Stream<DecryptedSecrets.Secret> readable(List<DecryptedSecrets.Secret> secrets) {
    return secrets.stream().filter(secret -> !secret.isFile() && secret.content() != null);
  }

  private static Map<String, String> secretsAmong(
      Map<String, String> environment, AgentDescriptor agent) {
    Map<String, String> secrets = new HashMap<>(environment);
    for (McpServer server : agent.mcpServers()) {
      for (Map.Entry<String, String> value : server.values().entrySet()) {
        String name = value.getKey().replaceFirst("(?i)^authorization$", "token");
        secrets.put(
            server.name() + " " + name, value.getValue().replaceFirst("^(Bearer|Basic) ", ""));
      }
    }
    secrets
        .entrySet()
        .removeIf(
            variable ->
                !agent.secrets().contains(variable.getKey())
                    && !variable.getKey().equals(LlmRule.KEY)
                    && !KeyVariables.looksSecret(variable.getKey(), variable.getValue()));
    return secrets;
  }

  /** The worker's own variables that look secret, and that nobody has given to this agent. */
  private Set<String> strayAmong(
      Map<String, String> environment,
      AgentDescriptor agent,
      List<DecryptedSecrets.Secret> stored) {
    Set<String> stray = new HashSet<>(settings.environment().keySet());
    stray.retainAll(environment.keySet());
    stray.removeAll(agent.environment().keySet());
    stray.removeAll(agent.secrets());
    stored.forEach(secret -> stray.remove(secret.label()));
    stray.removeAll(Set.of(LlmRule.KEY, LlmRule.BASE_URL));
    for (ModelProvider provider : agent.modelAccess().providers()) {
      provider.keys().forEach(stray::remove);
      provider.baseUrls().forEach(stray::remove);
    }
    agent.llmRules().forEach(rule -> stray.remove(rule.target()));
    stray.removeIf(
        name -> {
          String value = requireNonNull(environment.get(name));
          return !KeyVariables.looksSecret(name, value) && !URL_LOGIN.matcher(value).find();
        });
    return stray;
  }

  /** It goes to Kafka, so a stored secret counts by its version, and not by its value. */
  private String identityOf(AgentDescriptor agent, List<DecryptedSecrets.Secret> stored) {
    Map<String, String> relevant = new TreeMap<>(settings.environment());
    relevant
        .keySet()
        .retainAll(
            Stream.concat(
                    agent.secrets().stream(),
                    agent.llmRules().stream()
                        .flatMap(rule -> Stream.of(rule.source(), rule.target())))
                .collect(Collectors.toSet()));
    relevant.putAll(agent.environment());
    return Ids.digest(
        agent.id(),
        Json.text(agent.command()),
        Json.text(agent.settings()),
        Json.text(relevant),
        Json.text(
            stored.stream()
                .map(secret -> secret.stored().name().id() + secret.stored().setAt())
                .sorted()
                .toList()));
  }
}
