package dev.drover.model.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whom a gateway takes a client for.
 *
 * @param token the id of the named token that it showed
 * @param gitName the name on their commits: from their profile, or else from the identity provider
 * @param gitEmail the address on their commits, likewise
 * @param groups as the identity provider last gave them
 * @param teams the ids of the teams that they are in
 */
public record Identity(
    String user,
    UserRole role,
    @Nullable String token,
    @Nullable Instant expiresAt,
    @Nullable String gitName,
    @Nullable String gitEmail,
    List<String> groups,
    List<String> teams) {
  /**
   * Of a user with no profile, group or team.
   *
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public Identity(String user, UserRole role, @Nullable String token, @Nullable Instant expiresAt) {
    this(user, role, token, expiresAt, null, null, List.of(), List.of());
  }
}
