package dev.drover.gateway.access;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Signed texts that stand for a caller for a few minutes. Any gateway can check one without storing
 * it.
 */
public final class SignedPasses {
  private static final String LINK = "link";
  private static final Duration LINK_LIFE = Duration.ofMinutes(15);
  private static final Duration GRANT_LIFE = Duration.ofMinutes(5);
  private static final Duration TICKET_LIFE = Duration.ofMinutes(5);
  private static final int SIGNATURE_CHARS = 32;
  private static final Pattern FORM = Pattern.compile("([\\w-]{1,2000})-([0-9a-f]{32})");

  /**
   * {@code text} is the secret, and {@code id} is not. A grant has the {@code name} of its token.
   */
  public record Pass(
      String id, Caller caller, Instant expiresAt, @Nullable String name, String text) {
    @Override
    public String toString() {
      return id;
    }
  }

  /** The server's own caller is left out, which keeps its link short enough to scan. */
  private record Claims(String id, long until, @Nullable Caller as, @Nullable String name) {}

  private final Signer signer;

  public SignedPasses(String adminToken) {
    signer = new Signer(adminToken);
  }

  /** To be traded, once, for a browser's token. */
  public Pass link(Caller caller, Instant now) {
    return issue(LINK, caller, null, now.plus(LINK_LIFE));
  }

  /** To be traded, once, for a command line's token, by whoever can meet the challenge. */
  Pass grant(String challenge, String name, Caller caller, Instant now) {
    return issue("grant " + challenge, caller, name, now.plus(GRANT_LIFE));
  }

  Optional<Pass> checkGrant(String challenge, String text, Instant now) {
    return check("grant " + challenge, text, now);
  }

  /** Good for a GET of that path. */
  Pass ticket(String path, Caller caller, Instant now) {
    return issue("GET " + path, caller, null, now.plus(TICKET_LIFE));
  }

  Optional<Pass> checkLink(String text, Instant now) {
    return check(LINK, text, now);
  }

  /** Empty unless it is genuine, is for that path, and has not expired. */
  Optional<Pass> checkTicket(String path, String text, Instant now) {
    return check("GET " + path, text, now);
  }

  private Pass issue(String purpose, Caller caller, @Nullable String name, Instant until) {
    Claims claims =
        new Claims(
            Ids.random(), until.getEpochSecond(), caller.equals(Caller.ROOT) ? null : caller, name);
    String body = Base64.getUrlEncoder().withoutPadding().encodeToString(Json.bytes(claims));
    return passOf(claims, body + "-" + signature(purpose, body));
  }

  private Optional<Pass> check(String purpose, String text, Instant now) {
    return Optional.of(FORM.matcher(text))
        .filter(Matcher::matches)
        .filter(parts -> Signer.areEqual(parts.group(2), signature(purpose, parts.group(1))))
        .map(
            parts ->
                passOf(
                    Json.read(Base64.getUrlDecoder().decode(parts.group(1)), Claims.class), text))
        .filter(pass -> now.isBefore(pass.expiresAt()));
  }

  private String signature(String purpose, String body) {
    return signer.sign("pass", purpose, body).substring(0, SIGNATURE_CHARS);
  }

  private static Pass passOf(Claims claims, String text) {
    return new Pass(
        claims.id(),
        requireNonNullElse(claims.as(), Caller.ROOT),
        Instant.ofEpochSecond(claims.until()),
        claims.name(),
        text);
  }
}
