package dev.drover.platform.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.network.Destination;
import dev.drover.platform.network.HostPattern;
import dev.drover.platform.network.HostPreset;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final Pattern PROXY =
      Pattern.compile("http://(?:([^@/?#:]*)(?::([^@/?#]*))?@)?[^@/?#]+/?");

  /** Every worker with an egress proxy has this label, with the value {@code true}. */
  public static final String LABEL = "drover.egress";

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
    YamlSection egress = value.section();
    return new EgressSettings(
        egress.list("allow", EgressSettings::host),
        egress.list("presets", EgressSettings::preset),
        egress.list("internal", EgressSettings::host),
        egress.value("otherwise").oneOf("deny", "ask").equals("ask"),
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
        "a URL such as http://proxy.example.com:3128 or http://USER:PASSWORD@proxy.example.com:3128. In the login, write @ as %40, / as %2F and # as %23";
    try {
      URI url = new URI(value.secret());
      // Otherwise the start of a password with a / or a # in it would be taken for the address.
      Matcher parts = PROXY.matcher(url.toString());
      Destination address =
          Destination.of(url)
              .filter(found -> parts.matches())
              .orElseThrow(() -> value.mustBe(form));
      return parts.group(1) == null
          ? new CompanyProxy(address, null, null)
          : new CompanyProxy(
              address, decoded(parts.group(1)), decoded(requireNonNullElse(parts.group(2), "")));
    } catch (URISyntaxException malformed) {
      // Its message would show the password.
      throw value.mustBe(form);
    }
  }

  /** In a URL, unlike a form, a plus stands for itself. */
  private static String decoded(String part) {
    return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }
}
