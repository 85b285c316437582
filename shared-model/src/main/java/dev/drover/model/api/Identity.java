package dev.drover.model.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The caller, as the gateway sees them.
 *
 * @param token the id of the named token that the caller sent
 * @param gitName the name on their commits: from their profile, or else from the identity provider
 * @param gitEmail the address on their commits, likewise
 * @param groups the caller's groups, as the identity provider last gave them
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
