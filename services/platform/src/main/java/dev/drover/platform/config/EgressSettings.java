package dev.drover.platform.config;

import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import dev.drover.platform.network.HostPreset;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the operator lets out of a worker's sandboxes: {@code sandbox.egress} in drover.yaml.
 *
 * @param internal hosts that are allowed, and whose names may lead into a private network
 * @param asks a person is asked about any other host, which is otherwise refused
 * @param companyProxy through which the egress proxy connects
 * @param direct hosts that are reached without the company's proxy
 * @param caFile further certificates to trust, in PEM
 */
public record EgressSettings(
    List<HostPattern> allow,
    List<HostPreset> presets,
    List<HostPattern> internal,
    boolean asks,
    @Nullable CompanyProxy companyProxy,
    List<HostPattern> direct,
    @Nullable Path caFile) {

  /** An HTTP proxy, and the login for it if it needs one. */
  public record CompanyProxy(
      Destination address, @Nullable String user, @Nullable String password) {
    /** Leaves out the login. */
    @Override
    public String toString() {
      return address.toString();
    }
  }

  /** Allows these hosts, and refuses the rest. */
  public static EgressSettings allowing(List<HostPattern> hosts) {
    return new EgressSettings(hosts, List.of(), List.of(), false, null, List.of(), null);
  }

  /** Every host that the operator has listed. */
  public List<HostPattern> listed() {
    return Stream.of(
            allow.stream(),
            presets.stream().flatMap(preset -> preset.hosts().stream()),
            internal.stream())
        .flatMap(hosts -> hosts)
        .toList();
  }

  static EgressSettings of(YamlValue value) {
    YamlSection egress =
        value.section("allow", "presets", "internal", "otherwise", "proxy", "direct", "caFile");
    return new EgressSettings(
        egress.list("allow", EgressSettings::host),
        egress.list("presets", EgressSettings::preset),
        egress.list("internal", EgressSettings::host),
        egress
            .get("otherwise")
            .map(choice -> choice.oneOf("deny", "ask").equals("ask"))
            .orElse(false),
        egress.get("proxy").map(EgressSettings::companyProxy).orElse(null),
        egress.list("direct", EgressSettings::host),
        egress.get("caFile").map(YamlValue::path).orElse(null));
  }

  private static HostPattern host(YamlValue value) {
    return HostPattern.parse(value.text()).orElseThrow(() -> value.mustBe(HostPattern.FORM));
  }

  private static HostPreset preset(YamlValue value) {
    String[] names =
        Stream.of(HostPreset.values()).map(HostPreset::toString).toArray(String[]::new);
    return HostPreset.valueOf(value.oneOf(names).toUpperCase(Locale.ROOT));
  }

  private static CompanyProxy companyProxy(YamlValue value) {
    String form =
        "a URL such as http://proxy.example.com:3128 or http://USER:PASSWORD@proxy.example.com:3128";
    try {
      URI url = new URI(value.secret());
      Destination address =
          Destination.of(url)
              .filter(found -> "http".equals(url.getScheme()))
              .orElseThrow(() -> value.mustBe(form));
      if (url.getUserInfo() == null) {
        return new CompanyProxy(address, null, null);
      }
      String[] login = url.getUserInfo().split(":", 2);
      return new CompanyProxy(address, login[0], login.length > 1 ? login[1] : "");
    } catch (URISyntaxException malformed) {
      // Its message would show the password.
      throw value.mustBe(form);
    }
  }
}
