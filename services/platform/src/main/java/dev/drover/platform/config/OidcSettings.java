package dev.drover.platform.config;

import dev.drover.model.Durations;
import dev.drover.model.api.UserRole;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The OpenID Connect provider whose people and services may use Drover.
 *
 * @param audience what a bearer token must have been issued for
 * @param requireVerifiedEmail an address that decides access must come with the provider's word
 *     that it is verified
 * @param requiredClaims the claims that every caller must have, each with its allowed values
 * @param roles for each role, the values of {@code rolesClaim} that give it, or {@code user:NAME},
 *     or {@code *}
 * @param signIn how long a browser stays signed in
 */
public record OidcSettings(
    String issuer,
    String clientId,
    @Nullable String clientSecret,
    String audience,
    List<String> scopes,
    String userClaim,
    boolean requireVerifiedEmail,
    String rolesClaim,
    Map<String, List<String>> requiredClaims,
    Map<UserRole, List<String>> roles,
    Duration signIn) {
  /** Of any browser, however it signed in. */
  public static final Duration LONGEST_SIGN_IN = Duration.ofDays(30);

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return issuer;
  }

  static OidcSettings of(YamlValue value) {
    YamlSection oidc = value.section();
    YamlValue issuer = oidc.required("issuer");
    URI url = issuer.httpUrl();
    if (!url.getScheme().equals("https")
        && !String.valueOf(url.getHost()).matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
      throw issuer.mustBe("an https URL, unless it is on this machine");
    }
    Map<UserRole, List<String>> roles =
        Stream.of(UserRole.values())
            .collect(
                Collectors.toMap(role -> role, role -> oidc.list(role + "s", YamlValue::text)));
    if (roles.values().stream().allMatch(List::isEmpty)) {
      throw value.mustBe("given 'admins', 'members' or 'viewers', or nobody could sign in");
    }
    Duration signIn = oidc.value("signIn").duration();
    if (signIn.compareTo(LONGEST_SIGN_IN) > 0) {
      throw oidc.required("signIn").mustBe("at most " + Durations.format(LONGEST_SIGN_IN));
    }
    String clientId = oidc.required("clientId").filled();
    return new OidcSettings(
        url.toString(),
        clientId,
        oidc.get("clientSecret").map(YamlValue::secret).orElse(null),
        oidc.get("audience").map(YamlValue::filled).orElse(clientId),
        oidc.value("scopes").words(),
        oidc.value("userClaim").filled(),
        oidc.value("requireVerifiedEmail").flag(),
        oidc.value("rolesClaim").filled(),
        oidc.entries("requiredClaims").entrySet().stream()
            .collect(
                Collectors.toUnmodifiableMap(
                    Map.Entry::getKey, claim -> allowedValues(claim.getValue()))),
        roles,
        signIn);
  }

  private static List<String> allowedValues(YamlValue claim) {
    List<String> values = claim.isEmpty() ? List.of() : claim.list(YamlValue::filled);
    if (values.isEmpty() || values.contains("*")) {
      throw claim.mustBe("the allowed value, or a list of them, written in full and with no '*'");
    }
    return values;
  }
}
