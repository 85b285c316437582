package dev.drover.worker.provision;

import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.LlmRule;
import dev.drover.agent.ModelProvider;
import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One provider of an agent's model, as the agent's variables settle it.
 *
 * @param keys the values of those of the provider's key variables that are set, by name
 * @param hosts none if the base URL is not valid
 * @param baseUrl the variable that names the host, unless the hosts are the provider's own
 */
record ModelRoute(
    Map<String, String> keys,
    List<HostPattern> hosts,
    @Nullable String baseUrl,
    boolean keysStayOutside) {
  /** What any agent can be given. */
  private static final ModelProvider GENERIC =
      ModelProvider.at().withKeys(LlmRule.KEY).withBaseUrls(LlmRule.BASE_URL);

  /**
   * The providers that the agent has a key or a base URL for. {@code workers} are the worker's own
   * variables.
   */
  static List<ModelRoute> allOf(
      AgentDescriptor agent, Map<String, String> environment, Map<String, String> workers) {
    // Every process inherits the worker's base URL, also one that calls no model.
    boolean meant =
        environment.containsKey(LlmRule.KEY)
            || agent.environment().containsKey(LlmRule.BASE_URL)
            || !Objects.equals(environment.get(LlmRule.BASE_URL), workers.get(LlmRule.BASE_URL));
    return Stream.concat(
            agent.modelAccess().providers().stream(), Stream.of(GENERIC).filter(any -> meant))
        .map(provider -> of(provider, environment))
        .filter(route -> route.baseUrl != null || (!route.keys.isEmpty() && !route.hosts.isEmpty()))
        .toList();
  }

  static ModelRoute of(ModelProvider provider, Map<String, String> environment) {
    Map<String, String> keys = setAmong(provider.keys(), environment);
    return setAmong(provider.baseUrls(), environment).entrySet().stream()
        .findFirst()
        .map(
            url ->
                new ModelRoute(
                    keys, hostOf(url.getValue()), url.getKey(), provider.keysStayOutside()))
        .orElseGet(
            () ->
                new ModelRoute(
                    keys, patternsOf(provider.hosts()), null, provider.keysStayOutside()));
  }

  static List<HostPattern> patternsOf(List<String> hosts) {
    return hosts.stream().flatMap(host -> HostPattern.parse(host).stream()).toList();
  }

  /** Whether a secret that is bound to these hosts may be sent here. */
  boolean isAmong(List<HostPattern> patterns) {
    return hosts.stream()
        .map(ModelRoute::destinationOf)
        .anyMatch(host -> HostPattern.anyMatches(patterns, host));
  }

  static Destination destinationOf(HostPattern host) {
    return new Destination(host.host(), requireNonNullElse(host.port(), 443));
  }

  /** Leaves out the keys. */
  @Override
  public String toString() {
    return hosts.toString();
  }

  private static Map<String, String> setAmong(List<String> names, Map<String, String> environment) {
    Map<String, String> set = new LinkedHashMap<>();
    names.forEach(name -> set.put(name, environment.getOrDefault(name, "").strip()));
    set.values().removeIf(String::isEmpty);
    return set;
  }

  private static List<HostPattern> hostOf(String url) {
    try {
      return Destination.of(new URI(url)).map(HostPattern::exactly).stream().toList();
    } catch (URISyntaxException malformed) {
      return List.of();
    }
  }
}
