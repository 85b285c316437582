package dev.drover.gateway.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Short texts that expire, signed with the admin token. So every gateway can check one without
 * storing it, and a new token voids them all.
 */
public final class Passes {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int SIGNATURE_BYTES = 16;
  private static final Pattern FORM = Pattern.compile("([0-9a-f]{24})-(\\d{1,12})-([0-9a-f]{32})");

  /** What a pass is good for. One of a kind is worthless as another. */
  public enum Kind {
    /** To be traded, once, for a browser's. */
    LINK(Duration.ofMinutes(15)),
    /** As a bearer token. */
    BROWSER(Duration.ofDays(30));

    private final long seconds;

    Kind(Duration life) {
      this.seconds = life.toSeconds();
    }
  }

  /** {@code text} is the secret, and {@code id} is not. */
  public record Pass(String id, Instant expiresAt, String text) {
    @Override
    public String toString() {
      return id;
    }
  }

  private final SecretKeySpec key;

  public Passes(String adminToken) {
    key = new SecretKeySpec(Ids.sha256().digest(adminToken.getBytes(UTF_8)), ALGORITHM);
  }

  public Pass issue(Kind kind, Instant now) {
    return sign(kind, Ids.random(), now.getEpochSecond() + kind.seconds);
  }

  /** Empty unless it is genuine, of that kind, and has not expired. */
  public Optional<Pass> check(Kind kind, String text, Instant now) {
    return Optional.of(FORM.matcher(text))
        .filter(Matcher::matches)
        .map(parts -> sign(kind, parts.group(1), Long.parseLong(parts.group(2))))
        .filter(
            pass ->
                MessageDigest.isEqual(pass.text().getBytes(UTF_8), text.getBytes(UTF_8))
                    && now.isBefore(pass.expiresAt()));
  }

  private Pass sign(Kind kind, String id, long expiry) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      String claims = id + "-" + expiry;
      return new Pass(
          id,
          Instant.ofEpochSecond(expiry),
          claims
              + "-"
              + HexFormat.of()
                  .formatHex(
                      mac.doFinal((kind.name() + ":" + claims).getBytes(UTF_8)),
                      0,
                      SIGNATURE_BYTES));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }
}
