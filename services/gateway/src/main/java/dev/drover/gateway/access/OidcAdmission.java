package dev.drover.gateway.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.users.ProviderStatement;
import dev.drover.model.api.UserRole;
import dev.drover.platform.config.OidcSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who the holder of verified claims is, and which role they get. Bearer tokens and browser
 * sign-ins follow the same rules.
 */
final class OidcAdmission {
  private static final String EVERYONE = "*";
  private static final String EMAIL = "email";
  private static final String USER_PREFIX = "user:";

  /** Claims that people can often change, or that pass to someone else when they leave. */
  private static final Set<String> CHANGEABLE_NAMES =
      Set.of("name", "nickname", "preferred_username", "unique_name", "upn");

  private final OidcSettings settings;
  private final BooleanSupplier teamsUseGroups;

  /** Whether an address counts only if the provider says that it is verified. */
  private final boolean needsVerifiedEmail;

  /** Why {@code *} gives no role, if it would give one to strangers. */
  private final @Nullable String wildcardRefusal;

  OidcAdmission(OidcSettings settings, BooleanSupplier teamsUseGroups) {
    this.settings = settings;
    this.teamsUseGroups = teamsUseGroups;
    // Where strangers can get a token, they can also give their account anyone's address.
    Map<String, List<String>> besidesEmail = new HashMap<>(settings.requiredClaims());
    besidesEmail.remove(EMAIL);
    this.needsVerifiedEmail =
        settings.requireVerifiedEmail()
            || PublicIssuer.find(settings.issuer())
                .filter(issuer -> !issuer.isRestrictedBy(besidesEmail))
                .isPresent();
    this.wildcardRefusal =
        PublicIssuer.find(settings.issuer())
            .filter(issuer -> usesWildcard() && !issuer.isRestrictedBy(settings.requiredClaims()))
            .map(
                issuer ->
                    "Anyone can get a token from %s, so '*' under 'oidc' gives no role. An admin must name users or groups in its place, or set oidc.requiredClaims to your organisation's value of one of: %s."
                        .formatted(settings.issuer(), String.join(", ", issuer.ownerClaims())))
            .orElse(null);
  }

  /** What the operator should know about these settings. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (wildcardRefusal != null) {
      warnings.add(wildcardRefusal);
    } else if (usesWildcard() && settings.requiredClaims().isEmpty()) {
      warnings.add(
          "'*' under 'oidc' admits everyone who can get a token from %s. If strangers can, set oidc.requiredClaims."
              .formatted(settings.issuer()));
    }
    if (!needsVerifiedEmail
        && (settings.userClaim().equals(EMAIL) || settings.requiredClaims().containsKey(EMAIL))) {
      warnings.add(
          "'oidc' decides access by 'email', and trusts an address that comes with no 'email_verified'. Whoever can change their address at the provider can then pass for someone else. Set oidc.requireVerifiedEmail to true, or use a claim that never changes, such as 'sub', or 'oid' with Entra ID.");
    }
    if (CHANGEABLE_NAMES.contains(settings.userClaim())) {
      warnings.add(
          "oidc.userClaim is '%s'. Whoever can get that value at the provider gets its user's sessions and credentials. Unless the provider rules that out, use 'sub', or 'oid' with Entra ID."
              .formatted(settings.userClaim()));
    }
    return warnings;
  }

  /** A service has none of a person's claims, so it goes by its subject. */
  ProviderStatement admit(JsonNode claims, Instant expiresAt) {
    settings.requiredClaims().forEach((name, allowed) -> require(claims, name, allowed));
    JsonNode named = claim(claims, settings.userClaim());
    String user = (named.isTextual() ? named : claims.path("sub")).asText();
    boolean reliesOnEmail =
        (settings.userClaim().equals(EMAIL) && named.isTextual())
            || settings.requiredClaims().containsKey(EMAIL);
    Optional<Boolean> verified = emailVerified(claims);
    if (reliesOnEmail && !verified.orElse(!needsVerifiedEmail)) {
      throw Problem.forbidden(
          "The identity provider has not verified your email address"
              + (verified.isPresent()
                  ? "."
                  : ", or does not say so. Ask an admin to have it send 'email_verified'."));
    }
    Caller.checkName(user);
    if (user.equals(Caller.ROOT.name())) {
      throw Problem.forbidden(
          "The name 'admin' belongs to the server's own token. Sign in as another user.");
    }
    Optional<List<String>> groups = groupsIn(claims);
    Caller caller = new Caller(user, highestRole(user, groups.orElse(List.of())), null, expiresAt);
    JsonNode issuedAt = claims.path("iat");
    return new ProviderStatement(
        issuedAt.isNumber() ? caller.issued(Instant.ofEpochSecond(issuedAt.asLong())) : caller,
        claims.path("name").textValue(),
        verified.orElse(true) ? claims.path(EMAIL).textValue() : null,
        groups.orElse(null));
  }

  /**
   * Empty if the provider does not say. Entra ID says it in a claim of its own, and some use text.
   */
  private static Optional<Boolean> emailVerified(JsonNode claims) {
    return Stream.of("email_verified", "xms_edov")
        .filter(claims::hasNonNull)
        .map(name -> claims.path(name).asBoolean(false))
        .reduce(Boolean::logicalAnd);
  }

  /**
   * Empty if there is no such claim. Past 200 groups, Entra ID sends only a sign that it has left
   * them out.
   */
  private Optional<List<String>> groupsIn(JsonNode claims) {
    String name = settings.rolesClaim();
    JsonNode listed = claim(claims, name);
    if (!listed.isMissingNode() && !listed.isNull()) {
      return Optional.of(values(claims, name));
    }
    boolean leftOut =
        claims.path("_claim_names").has(name)
            || (name.equals("groups") && claims.path("hasgroups").asBoolean());
    if (leftOut && (rolesUseGroups() || teamsUseGroups.getAsBoolean())) {
      throw Problem.forbidden(
          "The identity provider left your groups out of its token, as Entra ID does past 200 groups, so your role and your teams are unknown. Ask an admin to have it send only the groups that are assigned to Drover, or to use app roles as oidc.rolesClaim.");
    }
    return Optional.empty();
  }

  private boolean rolesUseGroups() {
    return settings.roles().values().stream()
        .flatMap(List::stream)
        .anyMatch(who -> !who.equals(EVERYONE) && !who.startsWith(USER_PREFIX));
  }

  private static void require(JsonNode claims, String name, List<String> allowed) {
    List<String> values = values(claims, name);
    if (Collections.disjoint(values, allowed)) {
      throw Problem.forbidden(
          "Your token's claim '%s' %s. Use your organisation's account, or ask an admin to check oidc.requiredClaims."
              .formatted(
                  name, values.isEmpty() ? "is missing" : "has no value that is allowed here"));
    }
  }

  private UserRole highestRole(String user, List<String> groups) {
    return settings.roles().entrySet().stream()
        .filter(role -> role.getValue().stream().anyMatch(who -> matches(who, user, groups)))
        .map(Map.Entry::getKey)
        .max(Comparator.naturalOrder())
        .orElseThrow(
            () ->
                Problem.forbidden(
                    "You are signed in as %s, who has no role here. %s"
                        .formatted(
                            user,
                            wildcardRefusal != null
                                ? wildcardRefusal
                                : "Ask an admin to add you or your group under 'oidc'.")));
  }

  private boolean matches(String who, String user, List<String> groups) {
    if (who.equals(EVERYONE)) {
      return wildcardRefusal == null;
    }
    return who.startsWith(USER_PREFIX) ? who.equals(USER_PREFIX + user) : groups.contains(who);
  }

  private boolean usesWildcard() {
    return settings.roles().values().stream().anyMatch(holders -> holders.contains(EVERYONE));
  }

  /** A claim's one value or list of values, as text. */
  private static List<String> values(JsonNode claims, String name) {
    JsonNode claim = claim(claims, name);
    return (claim.isArray() ? claim.valueStream() : Stream.of(claim))
        .filter(value -> value.isValueNode() && !value.isNull())
        .map(JsonNode::asText)
        .toList();
  }

  /** A name with dots is a path, unless a claim has that very name. */
  private static JsonNode claim(JsonNode claims, String name) {
    return claims.has(name) ? claims.path(name) : claims.at("/" + name.replace('.', '/'));
  }
}
