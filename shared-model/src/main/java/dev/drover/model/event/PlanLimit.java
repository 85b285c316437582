package dev.drover.model.event;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How much of one of its plan's limits an agent has used.
 *
 * @param name a name for people, such as {@code 5 hours}
 * @param usedPercent from 0 to 100
 */
public record PlanLimit(String name, @Nullable Double usedPercent, @Nullable Instant resetsAt) {}
