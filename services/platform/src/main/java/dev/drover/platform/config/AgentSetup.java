package dev.drover.platform.config;

import dev.drover.platform.network.HostPattern;
import dev.drover.platform.settings.RegistryListing;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of an agent's entry that say how it is installed, signed in and provisioned. What is
 * absent stays as it was.
 */
public record AgentSetup(
    List<String> scopes,
    RegistryListing.@Nullable Source install,
    @Nullable Auth auth,
    @Nullable ProfilePaths profile,
    List<Provider> providers) {
  static final AgentSetup NONE = new AgentSetup(List.of(), null, null, null, List.of());

  /** How it signs in. */
  public record Auth(String mode, List<String> keys, List<String> login) {}

  /**
   * Where its model is, for an egress proxy.
   *
   * @param keys the variables that hold keys for it
   * @param baseUrl a variable whose URL takes the place of the hosts
   */
  public record Provider(List<String> keys, List<String> hosts, @Nullable String baseUrl) {}

  /** Paths in its home. */
  public record ProfilePaths(
      List<String> state,
      List<String> credentials,
      @Nullable String instructions,
      @Nullable String skills) {}

  static AgentSetup of(YamlSection agent, Path directory) {
    return new AgentSetup(
        agent.list("scopes", scope -> scope.oneOf("host", "project")),
        agent.get("install").map(AgentSetup::install).orElse(null),
        agent.get("auth").map(auth -> auth(auth, directory)).orElse(null),
        agent.get("profile").map(AgentSetup::profile).orElse(null),
        agent.list("providers", AgentSetup::provider));
  }

  private static RegistryListing.Source install(YamlValue value) {
    YamlSection install = value.section();
    try {
      return new RegistryListing.Source(
          text(install, "npm"), text(install, "pip"), text(install, "leastVersion"));
    } catch (IllegalArgumentException e) {
      throw value.source().error(value.line(), e.getMessage() + ".");
    }
  }

  private static Auth auth(YamlValue value, Path directory) {
    YamlSection auth = value.section();
    return new Auth(
        auth.get("mode")
            .orElseThrow(() -> value.mustBe("given a 'mode'"))
            .oneOf("none", "api-key", "device-code", "paste-code", "external"),
        auth.list("keys", YamlValue::text),
        CommandWords.anchor(auth.get("login").map(YamlValue::words).orElse(List.of()), directory));
  }

  private static Provider provider(YamlValue value) {
    YamlSection provider = value.section();
    List<String> hosts =
        provider.list(
            "hosts",
            host ->
                HostPattern.parse(host.text())
                    .orElseThrow(() -> host.mustBe(HostPattern.FORM))
                    .toString());
    String baseUrl = text(provider, "baseUrl");
    if (baseUrl == null ? hosts.isEmpty() : !baseUrl.matches("\\w+")) {
      throw value.mustBe("given 'hosts', or as 'baseUrl' the name of a variable");
    }
    List<String> keys = provider.list("keys", YamlValue::text);
    if (keys.isEmpty() && baseUrl == null) {
      throw value.mustBe("given 'keys'. A host that needs no key belongs in sandbox.egress.allow");
    }
    return new Provider(keys, hosts, baseUrl);
  }

  private static ProfilePaths profile(YamlValue value) {
    YamlSection profile = value.section();
    return new ProfilePaths(
        profile.list("state", YamlValue::text),
        profile.list("credentials", YamlValue::text),
        text(profile, "instructions"),
        text(profile, "skills"));
  }

  private static @Nullable String text(YamlSection section, String key) {
    return section.get(key).map(YamlValue::text).orElse(null);
  }
}
