package dev.drover.model.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whom a gateway takes a client for.
 *
 * @param token the id of the named token that it showed
 */
public record Identity(
    String user, UserRole role, @Nullable String token, @Nullable Instant expiresAt) {}
