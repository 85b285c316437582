package dev.drover.gateway.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import java.security.MessageDigest;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Checks the bearer token: the admin's own, or a browser's pass that was made from it. */
public final class Tokens {
  private static final String ADMIN = "admin";
  private static final String BEARER = "Bearer ";

  private final byte[] digest;
  private final Passes passes;

  public Tokens(String adminToken) {
    digest = digestOf(adminToken);
    passes = new Passes(adminToken);
  }

  /** The token in an {@code Authorization} header, if it has one. */
  public static @Nullable String bearer(@Nullable String header) {
    return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        ? header.substring(BEARER.length()).strip()
        : null;
  }

  /** The caller's name. Hashing first makes the comparison take the same time for any length. */
  public String callerOf(@Nullable String token) {
    if (token == null
        || !(MessageDigest.isEqual(digest, digestOf(token))
            || passes.check(Passes.Kind.BROWSER, token, Instant.now()).isPresent())) {
      throw new DroverException(
          "unauthorized",
          "The token is missing or wrong. Send the server's DROVER_TOKEN, or the one in its data directory.");
    }
    return ADMIN;
  }

  private static byte[] digestOf(String token) {
    return Ids.sha256().digest(token.getBytes(UTF_8));
  }
}
