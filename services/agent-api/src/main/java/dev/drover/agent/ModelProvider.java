package dev.drover.agent;

import java.util.List;

/**
 * Where an agent calls its model, and with which keys. Behind an egress proxy, the agent reaches
 * the provider only if it has one of the keys or a base URL is set.
 *
 * @param keys variables that may hold a key for it
 * @param hosts such as {@code api.example.com}, {@code *.example.com} or {@code 10.0.0.5:8080}
 * @param baseUrls variables that may hold a URL. The first that is set takes the place of the
 *     hosts.
 * @param keysStayOutside the sandbox gets placeholders. That takes a CLI which sends its key as it
 *     is, in a header.
 */
public record ModelProvider(
    List<String> keys, List<String> hosts, List<String> baseUrls, boolean keysStayOutside) {
  public static ModelProvider at(String... hosts) {
    return new ModelProvider(List.of(), List.of(hosts), List.of(), true);
  }

  public ModelProvider withKeys(String... variables) {
    return new ModelProvider(List.of(variables), hosts, baseUrls, keysStayOutside);
  }

  public ModelProvider withBaseUrls(String... variables) {
    return new ModelProvider(keys, hosts, List.of(variables), keysStayOutside);
  }

  /** For a CLI that needs the key itself, for example to exchange it for a token. */
  public ModelProvider withKeysInside() {
    return new ModelProvider(keys, hosts, baseUrls, false);
  }
}
