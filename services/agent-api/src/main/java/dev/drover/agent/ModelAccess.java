package dev.drover.agent;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an agent needs to work behind an egress proxy.
 *
 * @param signInHosts what its CLI calls with a sign-in that it can read itself, by a word in lower
 *     case that the sign-in's file then holds
 * @param signInFormat present if its sign-in can stay outside the sandbox
 * @param environment variables that switch off its telemetry and updates, which the proxy would
 *     refuse. A variable that is already set keeps its value.
 * @param files settings with the same job, by their paths in its home. A file that is there stays.
 */
public record ModelAccess(
    List<ModelProvider> providers,
    Map<String, List<String>> signInHosts,
    @Nullable SignInFormat signInFormat,
    Map<String, String> environment,
    Map<String, String> files) {
  public static final ModelAccess NONE = of();

  public static ModelAccess of(ModelProvider... providers) {
    return new ModelAccess(List.of(providers), Map.of(), null, Map.of(), Map.of());
  }

  /** Adds to the providers. A key that one of these names no longer goes to an earlier provider. */
  public ModelAccess withProviders(List<ModelProvider> more) {
    List<String> taken = more.stream().flatMap(provider -> provider.keys().stream()).toList();
    Stream<ModelProvider> earlier =
        providers.stream()
            .map(
                provider ->
                    provider.withKeys(
                        provider.keys().stream()
                            .filter(key -> !taken.contains(key))
                            .toArray(String[]::new)));
    return new ModelAccess(
        Stream.concat(earlier, more.stream()).toList(),
        signInHosts,
        signInFormat,
        environment,
        files);
  }

  /** For any sign-in. */
  public ModelAccess withSignInHosts(String... hosts) {
    return withSignInHostsFor("", hosts);
  }

  /** For a sign-in whose file holds the word, such as a provider's name. */
  public ModelAccess withSignInHostsFor(String word, String... hosts) {
    Map<String, List<String>> all = new HashMap<>(signInHosts);
    all.put(word.toLowerCase(Locale.ROOT), List.of(hosts));
    return new ModelAccess(providers, Map.copyOf(all), signInFormat, environment, files);
  }

  public ModelAccess withSignInFormat(SignInFormat format) {
    return new ModelAccess(providers, signInHosts, format, environment, files);
  }

  public ModelAccess withEnvironment(Map<String, String> variables) {
    return new ModelAccess(providers, signInHosts, signInFormat, Map.copyOf(variables), files);
  }

  public ModelAccess withFiles(Map<String, String> texts) {
    return new ModelAccess(providers, signInHosts, signInFormat, environment, Map.copyOf(texts));
  }
}
