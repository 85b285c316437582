package dev.drover.model.session;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a parked session starts no turn.
 *
 * @param by who parked the session
 * @param user the user that the session is handed to
 */
public record Hold(
    @Nullable String by, @Nullable String user, @Nullable String reason, Instant since) {}
