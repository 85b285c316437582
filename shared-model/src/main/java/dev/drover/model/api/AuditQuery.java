package dev.drover.model.api;

import dev.drover.model.internal.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Which entries of the audit trail to read.
 *
 * @param user only what this user, or an agent of theirs, did
 * @param from only from this time on
 * @param to only before this time
 * @param cursor the {@code next} of the page before
 */
public record AuditQuery(
    @Nullable String user,
    @Nullable Instant from,
    @Nullable Instant to,
    @Schema(min = 1, max = 1000, byDefault = "100") @Nullable Integer limit,
    @Nullable String cursor) {}
