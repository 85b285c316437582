package dev.drover.model.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request for a named token.
 *
 * @param name who or what the token is for
 * @param user the user that the token signs in; by default {@code name} if an admin asks, and
 *     otherwise the caller
 * @param role by default member, or viewer if a viewer asks
 * @param expiresIn by default 90 days
 */
public record NewToken(
    String name, @Nullable String user, @Nullable UserRole role, @Nullable Duration expiresIn) {}
