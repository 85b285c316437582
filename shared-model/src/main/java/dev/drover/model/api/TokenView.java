package dev.drover.model.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A named token.
 *
 * @param user the user that the token signs in
 * @param by who made it
 * @param token the secret. Only the reply that creates the token has it.
 */
public record TokenView(
    String id,
    String name,
    String user,
    UserRole role,
    String by,
    Instant createdAt,
    Instant expiresAt,
    @Nullable String token) {
  /** Leaves out the secret. */
  @Override
  public String toString() {
    return id;
  }
}
