package dev.drover.agent;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an agent needs to work behind an egress proxy.
 *
 * @param signInHosts what its CLI calls when it has a sign-in that it can read itself
 * @param signInFormat present if its sign-in can stay outside the sandbox
 * @param environment variables that switch off its telemetry and updates, which the proxy would
 *     refuse. A variable that is already set keeps its value.
 */
public record ModelAccess(
    List<ModelProvider> providers,
    List<String> signInHosts,
    @Nullable SignInFormat signInFormat,
    Map<String, String> environment) {
  public static final ModelAccess NONE = of();

  public static ModelAccess of(ModelProvider... providers) {
    return new ModelAccess(List.of(providers), List.of(), null, Map.of());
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
        Stream.concat(earlier, more.stream()).toList(), signInHosts, signInFormat, environment);
  }

  public ModelAccess withSignInHosts(String... hosts) {
    return new ModelAccess(providers, List.of(hosts), signInFormat, environment);
  }

  public ModelAccess withSignInFormat(SignInFormat format) {
    return new ModelAccess(providers, signInHosts, format, environment);
  }

  public ModelAccess withEnvironment(Map<String, String> variables) {
    return new ModelAccess(providers, signInHosts, signInFormat, Map.copyOf(variables));
  }
}
