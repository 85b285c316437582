package dev.drover.platform.config;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The keys of drover.yaml that say how agents are found, installed and confined.
 *
 * @param registry the URL of a remote registry
 * @param onboardingRequired sessions are refused until an agent is usable
 * @param probeUnasked discovery probes every agent, and not only those that were ever refreshed
 * @param browser the command of an MCP server that drives a browser, in place of Drover's choice
 * @param gatewayUrl where a worker's agents reach a gateway, in place of what the gateways say
 */
public record SetupSettings(
    @Nullable URI registry,
    boolean onboardingRequired,
    boolean probeUnasked,
    Duration probeTimeout,
    Sandbox sandbox,
    List<String> browser,
    @Nullable URI gatewayUrl) {
  private static final Pattern PACKAGE = Pattern.compile("[a-z0-9][a-z0-9+.=:~-]*");
  private static final Pattern IMAGE = Pattern.compile("\\w[\\w./:@-]*");

  /** A worker's sandbox. Any kind but {@code host} is also the only kind that it offers. */
  public record Sandbox(
      String kind,
      boolean network,
      List<Path> mounts,
      @Nullable String engine,
      @Nullable String baseImage,
      List<String> packages,
      @Nullable EgressSettings egress) {}

  public SetupSettings withSandbox(Sandbox other) {
    return new SetupSettings(
        registry, onboardingRequired, probeUnasked, probeTimeout, other, browser, gatewayUrl);
  }

  static SetupSettings of(YamlSection root, YamlSection worker, Path directory) {
    YamlSection discovery = root.section("discovery");
    return new SetupSettings(
        root.section("registry").get("url").map(YamlValue::httpUrl).orElse(null),
        root.section("onboarding").value("required").flag(),
        discovery.value("automatic").flag(),
        discovery.value("timeout").duration(),
        sandbox(root.section("sandbox")),
        CommandWords.anchor(
            root.section("browser").get("command").map(YamlValue::words).orElse(List.of()),
            directory),
        worker.get("gatewayUrl").map(YamlValue::httpUrl).orElse(null));
  }

  private static Sandbox sandbox(YamlSection sandbox) {
    String kind = sandbox.value("kind").oneOf("host", "bubblewrap", "container");
    boolean network = sandbox.value("network").flag();
    // With no value it still counts, or commenting out its last host would open the network.
    YamlValue egress = sandbox.values().get("egress");
    if (egress != null && kind.equals("host")) {
      throw egress.mustBe(
          "used with the kind bubblewrap or container, as nothing confines an agent on the host. Add 'kind: bubblewrap' beside it, even with --confine");
    }
    if (egress != null && !network) {
      throw egress.mustBe("used without 'network: false', which cuts off every host");
    }
    return new Sandbox(
        kind,
        network,
        sandbox.list("mounts", YamlValue::path),
        sandbox.get("engine").map(YamlValue::text).orElse(null),
        sandbox
            .get("baseImage")
            .map(image -> image.matching(IMAGE, "the name of an image"))
            .orElse(null),
        sandbox.list("packages", name -> name.matching(PACKAGE, "the name of a Debian package")),
        egress == null ? null : EgressSettings.of(egress));
  }
}
