package dev.drover.model.api;

import dev.drover.model.event.Access;
import org.jspecify.annotations.Nullable;

/**
 * A request to let a user, or with {@code *} everyone, into a session. {@code access} is by default
 * view.
 */
public record Share(String user, @Nullable Access access) {}
