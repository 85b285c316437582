package dev.drover.model.session;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why no turn of a session starts.
 *
 * @param by who parked it
 * @param user whom it is handed to
 */
public record Hold(
    @Nullable String by, @Nullable String user, @Nullable String reason, Instant since) {}
