package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * How full the context window of an agent's model is.
 *
 * @param windowTokens absent if the agent does not say
 */
public record ContextUsage(long usedTokens, @Nullable Long windowTokens) {}
