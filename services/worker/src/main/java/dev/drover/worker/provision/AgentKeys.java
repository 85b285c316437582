package dev.drover.worker.provision;

import dev.drover.agent.McpServer;
import dev.drover.agent.process.Launch;
import dev.drover.model.Text;
import dev.drover.platform.network.HostPattern;
import dev.drover.worker.agents.BoundSecret;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.egress.HeldSecret;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which of an agent's secrets stay outside its sandbox, and the hosts that each is for. Immutable.
 */
final class AgentKeys {
  /** A shorter key, such as a local server's "none", turns up in values that are no copy of it. */
  private static final int SHORTEST_COPY = 8;

  private final ConfiguredAgent agent;
  private final Map<String, String> environment;
  private final List<ModelRoute> routes;

  /** Those that a user has bound to hosts, and the model's keys. */
  private final List<BoundSecret> secrets;

  /** {@code ofProject} become variables too. {@code workers} are the worker's own variables. */
  AgentKeys(ConfiguredAgent agent, List<BoundSecret> ofProject, Map<String, String> workers) {
    this.agent = agent;
    this.environment = new HashMap<>(agent.environment());
    if (!agent.descriptor().command().isEmpty()) {
      // A laptop's shell is full of keys that were exported for other programs.
      environment.keySet().removeAll(agent.stray());
    }
    ofProject.forEach(secret -> environment.put(secret.name(), secret.placeholder()));
    this.routes = ModelRoute.allOf(agent.descriptor(), environment, workers);
    List<BoundSecret> stored = Stream.concat(agent.bound().stream(), ofProject.stream()).toList();
    this.secrets = Stream.concat(stored.stream(), modelKeys(routes, stored).stream()).toList();
  }

  List<ModelRoute> routes() {
    return routes;
  }

  /** Those that the proxy adds. The worker itself calls the model of an agent with no process. */
  List<BoundSecret> forProxy() {
    return hasProcess() ? secrets : secrets.stream().filter(secret -> !isModelKey(secret)).toList();
  }

  List<HostPattern> modelHosts() {
    return hasProcess() ? hostsOf(ModelRoute::keysStayOutside) : List.of();
  }

  /** Those of providers whose CLI needs the key itself. Their TLS stays closed. */
  List<HostPattern> tunnelledHosts() {
    return hasProcess() ? hostsOf(route -> !route.keysStayOutside()) : List.of();
  }

  /** All that no sandbox may get. */
  List<BoundSecret> withheld() {
    return secrets;
  }

  /** The variables of a process in the sandbox. */
  Map<String, String> inside() {
    Map<String, String> inside = new HashMap<>(agent.descriptor().modelAccess().environment());
    inside.putAll(disguise(environment));
    return inside;
  }

  /** The variables of the agent's module, which has the model's keys if it has no process. */
  Map<String, String> forModule() {
    Map<String, String> variables = inside();
    if (!hasProcess()) {
      for (BoundSecret secret : secrets) {
        routes.stream()
            .filter(route -> route.isAmong(secret.hosts()))
            .flatMap(route -> route.keys().keySet().stream())
            .forEach(name -> variables.replace(name, secret.placeholder(), secret.value()));
      }
    }
    return variables;
  }

  McpServer disguise(McpServer server) {
    return new McpServer(
        server.name(),
        server.command().stream().map(this::disguise).toList(),
        server.url() == null ? null : disguise(server.url()),
        disguise(server.values()));
  }

  /** Whatever a module has put together, no key gets past this. */
  Launch disguise(Launch launch) {
    return launch
        .withCommand(launch.command().stream().map(this::disguise).toList())
        .withEnvironment(disguise(launch.environment()));
  }

  /** The names of the secrets that a process in the sandbox can read. */
  Stream<String> visible() {
    return agent.secrets().entrySet().stream()
        .filter(secret -> !secret.getValue().isBlank() && !agent.stray().contains(secret.getKey()))
        .filter(secret -> disguise(secret.getKey(), secret.getValue()).equals(secret.getValue()))
        .map(Map.Entry::getKey)
        .filter(name -> secrets.stream().noneMatch(secret -> secret.name().equals(name)));
  }

  /** Why the agent could not use this route, whatever the network. */
  Optional<String> problemWith(ModelRoute route) {
    if (route.hosts().isEmpty()) {
      return Optional.of(
          "Its %s is no http or https URL, so the egress proxy cannot tell where its model is."
              .formatted(route.baseUrl()));
    }
    List<BoundSecret> keys =
        secrets.stream()
            .filter(secret -> route.keys().containsValue(secret.placeholder()))
            .toList();
    return keys.size() < route.keys().size()
            || keys.stream().anyMatch(key -> route.isAmong(key.hosts()))
        ? Optional.empty()
        : keys.stream()
            .findFirst()
            .map(
                key ->
                    "Its model is at %s, which is not among the hosts of its secret %s. Set the secret again with that host."
                        .formatted(route.hosts().get(0), key.name()));
  }

  boolean hasProcess() {
    return !agent.descriptor().command().isEmpty();
  }

  private boolean isModelKey(BoundSecret secret) {
    return routes.stream()
        .flatMap(route -> route.keys().values().stream())
        .anyMatch(key -> key.equals(secret.value()) || key.equals(secret.placeholder()));
  }

  private List<HostPattern> hostsOf(Predicate<ModelRoute> which) {
    return routes.stream()
        .filter(which)
        .flatMap(route -> route.hosts().stream())
        .distinct()
        .toList();
  }

  private Map<String, String> disguise(Map<String, String> values) {
    Map<String, String> disguised = new TreeMap<>(values);
    disguised.replaceAll(this::disguise);
    return disguised;
  }

  private String disguise(String name, String value) {
    boolean holdsAKey =
        Text.namesASecret(name)
            || routes.stream().anyMatch(route -> route.keys().containsKey(name));
    return secrets.stream()
        .filter(secret -> holdsAKey && secret.value().strip().equals(value.strip()))
        .map(BoundSecret::placeholder)
        .findFirst()
        .orElseGet(() -> disguise(value));
  }

  /** In one pass and the longest first, as a key may be part of another, or of a placeholder. */
  private String disguise(String text) {
    Map<String, String> replacements =
        new TreeMap<>(
            Comparator.comparingInt(String::length).reversed().thenComparing(form -> form));
    for (BoundSecret secret : secrets) {
      replacements.putIfAbsent(secret.value().strip(), secret.placeholder());
      replacements.put(secret.placeholder(), secret.placeholder());
    }
    replacements.keySet().removeIf(form -> form.length() < SHORTEST_COPY || !text.contains(form));
    return replacements.isEmpty()
        ? text
        : Pattern.compile(
                replacements.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|")))
            .matcher(text)
            .replaceAll(found -> Matcher.quoteReplacement(replacements.get(found.group())));
  }

  /** One for each value, named after its first variable. A stored secret keeps its own hosts. */
  private static List<BoundSecret> modelKeys(List<ModelRoute> routes, List<BoundSecret> stored) {
    Map<String, BoundSecret> byValue = new LinkedHashMap<>();
    for (ModelRoute route : routes) {
      if (route.keysStayOutside()) {
        route
            .keys()
            .forEach(
                (name, value) ->
                    byValue.merge(
                        value,
                        new BoundSecret(
                            name, HeldSecret.placeholderFor(name), route.hosts(), value, false),
                        (first, next) ->
                            new BoundSecret(
                                first.name(),
                                first.placeholder(),
                                Stream.concat(first.hosts().stream(), next.hosts().stream())
                                    .distinct()
                                    .toList(),
                                value,
                                false)));
      }
    }
    for (BoundSecret secret : stored) {
      byValue.remove(secret.placeholder());
      byValue.remove(secret.value().strip());
    }
    return List.copyOf(byValue.values());
  }
}
