package dev.drover.model.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request for a named token.
 *
 * @param user whom it signs in: by default its name if an admin asks, and otherwise who asks
 * @param role by default member, or viewer if a viewer asks
 * @param expiresIn by default 90 days
 */
public record NewToken(
    String name, @Nullable String user, @Nullable UserRole role, @Nullable Duration expiresIn) {}
