package dev.drover.platform.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * From where a gateway may be reached, and how people sign in.
 *
 * @param allowedOrigins other sites whose pages may call it, each as a browser spells it
 * @param allowedHosts its names, in lower case
 */
public record AccessSettings(
    List<String> allowedOrigins,
    List<String> allowedHosts,
    @Nullable Tls tls,
    @Nullable OidcSettings oidc) {
  public static final AccessSettings DEFAULT = new AccessSettings(List.of(), List.of(), null, null);

  private static final String HOST_NAME = "[A-Za-z0-9][\\w.-]*";
  private static final Pattern HOST = Pattern.compile(HOST_NAME);
  private static final Pattern ORIGIN =
      Pattern.compile("(?i)https?://(" + HOST_NAME + "|\\[[\\p{XDigit}:]+])(:\\d{1,5})?/?");

  /** PEM files. */
  public record Tls(Path certificate, Path key) {}

  /** In lower case, with no path and no default port. */
  public static String originOf(String url) {
    return url.toLowerCase(Locale.ROOT)
        .replaceFirst("^(\\w+://[^/]*)/.*", "$1")
        .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }

  static AccessSettings of(YamlSection root, YamlSection gateway) {
    return new AccessSettings(
        gateway.list(
            "allowedOrigins",
            origin ->
                originOf(
                    origin.matching(
                        ORIGIN,
                        "an origin with no path and no '*', such as https://tools.example.com"))),
        gateway.list(
            "allowedHosts",
            host ->
                host.matching(HOST, "a host name with no scheme and no port")
                    .toLowerCase(Locale.ROOT)),
        gateway.get("tls").map(AccessSettings::tls).orElse(null),
        root.get("oidc").map(OidcSettings::of).orElse(null));
  }

  private static Tls tls(YamlValue value) {
    YamlSection files = value.section();
    return new Tls(files.required("certificate").path(), files.required("key").path());
  }
}
