package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.network.Destination;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.MultiMap;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts a host's secrets in place of their placeholders in one request, and lets no other credential
 * through. Pure.
 */
final class CredentialSwap {
  private static final Pattern CREDENTIAL_HEADER =
      Pattern.compile(
          "(?i)(.*[-_])?(authorization|authentication|auth|(api|access|auth|subscription)[-_]?key|token|secret|password)");
  private static final Pattern CREDENTIAL_PARAMETER =
      Pattern.compile(
          "(?i)\\$?(key|auth|authorization|password|client[-_]?secret|(api|subscription)[-_]?key|((access|auth|bearer|oauth|private|job)[-_]?)?token)");

  /** The token may come alone. */
  private static final Pattern SCHEME_AND_TOKEN =
      Pattern.compile("(?i)((?:bearer|basic|token|api-?key|oauth) +)?(\\S+)");

  /** Those that git hosts ignore when the token is given as the user. */
  private static final Set<String> NO_PASSWORD = Set.of("", "x-oauth-basic");

  /** Some hosts take a key as the user, and ignore the password. */
  private static final Pattern TOKEN_AS_USER = Pattern.compile("[\\w-]{32,}");

  private final Destination destination;
  private final Map<String, String> secrets;
  private final Set<String> spellings = new HashSet<>();

  /** {@code secrets} has each value by its placeholder. */
  CredentialSwap(Destination destination, Map<String, String> secrets) {
    this.destination = destination;
    this.secrets = secrets;
    spellings.addAll(secrets.values());
  }

  /** Changes the headers, and returns whether they now hold a secret. Throws a {@link Refusal}. */
  boolean apply(String uri, MultiMap headers) {
    if (namesACredential(uri)) {
      throw foreign();
    }
    // A cookie can be a sign-in to another account.
    headers.remove("Cookie");
    boolean swapped = false;
    for (String name : List.copyOf(headers.names())) {
      if (CREDENTIAL_HEADER.matcher(name).matches()
          && !String.join("", headers.getAll(name)).isBlank()) {
        headers.set(name, headers.getAll(name).stream().map(this::swap).toList());
        swapped = true;
      }
    }
    return swapped;
  }

  /** Every form in which a reply could repeat a secret. */
  Set<String> spellings() {
    return spellings;
  }

  private boolean namesACredential(String uri) {
    try {
      // Some servers end a parameter at a semicolon, and so does this decoder.
      return new QueryStringDecoder(uri.replace('#', '&'), UTF_8, true, Integer.MAX_VALUE)
          .parameters().keySet().stream()
              .anyMatch(name -> CREDENTIAL_PARAMETER.matcher(name.strip()).matches());
    } catch (IllegalArgumentException malformed) {
      throw Refusal.withStatus(400, "Drover cannot read the request's query.");
    }
  }

  private String swap(String value) {
    Matcher parts = SCHEME_AND_TOKEN.matcher(value.strip());
    if (!parts.matches()) {
      throw foreign();
    }
    String scheme = requireNonNullElse(parts.group(1), "");
    return scheme
        + (scheme.strip().equalsIgnoreCase("Basic") && !secrets.containsKey(parts.group(2))
            ? swapLogin(parts.group(2))
            : secretFor(parts.group(2)));
  }

  private String swapLogin(String encoded) {
    String[] login;
    try {
      login = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
    } catch (IllegalArgumentException malformed) {
      throw foreign();
    }
    String password = login.length > 1 ? login[1] : "";
    if (!NO_PASSWORD.contains(password) && TOKEN_AS_USER.matcher(login[0]).matches()) {
      throw foreign();
    }
    String real =
        NO_PASSWORD.contains(password)
            ? secretFor(login[0]) + ":" + password
            : login[0] + ":" + secretFor(password);
    String spelled = Base64.getEncoder().encodeToString(real.getBytes(UTF_8));
    spellings.add(spelled);
    return spelled;
  }

  private String secretFor(String placeholder) {
    return Optional.ofNullable(secrets.get(placeholder)).orElseThrow(this::foreign);
  }

  private Refusal foreign() {
    return Refusal.Reason.FOREIGN_CREDENTIAL.of(destination);
  }
}
