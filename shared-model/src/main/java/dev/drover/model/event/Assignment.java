package dev.drover.model.event;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Makes a session a task, which stops once it has nothing more to run.
 *
 * @param capability what its agent was chosen by
 * @param timeout for a turn, from its start
 */
public record Assignment(@Nullable String capability, Duration timeout) {}
