package dev.drover.worker.agents;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Authentication;
import dev.drover.agent.Catalog;
import dev.drover.agent.Origin;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.NewAgent;
import dev.drover.platform.settings.RegistryListing;
import dev.drover.platform.settings.StoredInstall;
import dev.drover.platform.settings.StoredSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This worker's agents as of one state of the settings topic: those of its configuration, those
 * installed from the registry, and named instances. Immutable.
 */
final class AgentsSnapshot {
  private static final Logger LOG = LoggerFactory.getLogger(AgentsSnapshot.class);

  final StoredSettings stored;
  final DecryptedSecrets decrypted;
  final Catalog catalog;
  private final Map<String, String> unsetVariables = new HashMap<>();
  private final Map<String, String> variables;
  private final boolean proxied;

  /** An agent whose type this worker lacks, or whose id it uses, is left out. */
  AgentsSnapshot(WorkerSettings settings, Catalog configured, StoredSettings stored) {
    this.stored = stored;
    this.decrypted = new DecryptedSecrets(stored, settings.keys());
    this.variables = settings.environment();
    this.proxied = settings.setup().sandbox().egress() != null;
    List<AgentModule> modules = new ArrayList<>(configured.modules());
    for (StoredInstall install : stored.installsOn(settings.id()).values()) {
      RegistryListing listing = install.listing();
      if (listing != null && install.goal() != StoredInstall.DesiredState.ABSENT) {
        configured
            .define(listing.id(), listing.protocol())
            .map(protocol -> protocol.describedAs(describe(listing, protocol.descriptor())))
            .ifPresent(module -> add(modules, module));
      }
    }
    Catalog types = new Catalog(modules);
    for (NewAgent instance : stored.instances()) {
      types
          .find(instance.type())
          .map(type -> type.describedAs(describe(instance, type.descriptor())))
          .ifPresent(module -> add(modules, module));
    }
    this.catalog = new Catalog(modules);
  }

  /** The agent whose CLI it runs: itself, unless it is a named instance. */
  AgentDescriptor baseOf(AgentDescriptor agent) {
    return typeOf(agent).map(this::baseOf).orElse(agent);
  }

  private Optional<AgentDescriptor> typeOf(AgentDescriptor instance) {
    return Optional.ofNullable(instance.origin().type())
        .filter(type -> !type.equals(instance.id()))
        .flatMap(catalog::find)
        .map(AgentModule::descriptor);
  }

  /**
   * An instance has its type's secrets too, apart from the variables that it sets itself. One with
   * an endpoint of its own has none of them: a key is for the provider that it was given for.
   */
  List<DecryptedSecrets.Secret> secretsOf(AgentDescriptor agent) {
    List<DecryptedSecrets.Secret> own = decrypted.ofAgent(agent.id());
    AgentDescriptor type = typeOf(agent).orElse(null);
    if (type == null) {
      return own;
    }
    Set<String> overridden =
        Stream.concat(
                own.stream().map(DecryptedSecrets.Secret::label),
                agent.environment().keySet().stream()
                    .filter(
                        name ->
                            !Objects.equals(
                                agent.environment().get(name), type.environment().get(name))))
            .collect(Collectors.toSet());
    boolean elsewhere = overridden.stream().anyMatch(name -> name.endsWith("BASE_URL"));
    boolean signedIn = own.stream().anyMatch(DecryptedSecrets.Secret::isFile);
    return Stream.concat(
            secretsOf(type).stream()
                .filter(
                    secret ->
                        !overridden.contains(secret.label())
                            && (!elsewhere || secret.stored().plain())
                            && !(signedIn && secret.isFile())),
            own.stream())
        .toList();
  }

  Optional<String> problemWith(AgentDescriptor agent, List<DecryptedSecrets.Secret> secrets) {
    return Optional.ofNullable(unsetVariables.get(agent.id()))
        .map(name -> "Start the worker with the variable " + name + ".")
        .or(() -> DecryptedSecrets.problemWith(secrets))
        .or(() -> problemWithHostsOf(secrets));
  }

  Optional<String> problemWithHostsOf(List<DecryptedSecrets.Secret> secrets) {
    return proxied ? Optional.empty() : DecryptedSecrets.problemWithoutProxy(secrets);
  }

  private static void add(List<AgentModule> modules, AgentModule module) {
    String id = module.descriptor().id();
    try {
      if (modules.stream().noneMatch(known -> known.descriptor().id().equals(id))) {
        modules.addAll(new Catalog(List.of(module)).modules());
      }
    } catch (DroverException e) {
      LOG.warn("An agent is left out. {}", e.getMessage());
    }
  }

  private static AgentDescriptor describe(RegistryListing listing, AgentDescriptor protocol) {
    AgentDescriptor agent =
        protocol
            .withLabel(requireNonNullElse(listing.label(), listing.id()))
            .withCommand(listing.command())
            .withCapabilities(listing.capabilities())
            .withDistribution(Agents.distributionOf(listing.install()))
            .withOrigin(new Origin(AgentAbout.REGISTRY, "from the registry", null, null));
    agent = listing.homepage() == null ? agent : agent.withHomepage(listing.homepage());
    return listing.keys().isEmpty()
        ? agent
        : agent.withAuthentication(
            new Authentication(Authentication.Mode.EXTERNAL, listing.keys(), List.of()));
  }

  private AgentDescriptor describe(NewAgent instance, AgentDescriptor type) {
    AgentDescriptor agent = type.instance(instance.id(), AgentAbout.API, "made through the API");
    for (Map.Entry<String, String> variable : instance.env().entrySet()) {
      String source = NewAgent.referenceIn(variable.getValue()).orElse(null);
      String value = source == null ? variable.getValue() : variables.get(source);
      if (value == null) {
        unsetVariables.put(instance.id(), requireNonNull(source));
      } else {
        agent = agent.withEnvironment(Map.of(variable.getKey(), value));
        agent = source != null && Text.namesASecret(source) ? agent.withSecrets(source) : agent;
      }
    }
    return instance.path() == null ? agent : agent.withPath(instance.path());
  }
}
