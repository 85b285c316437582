package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * How full the context window of an agent's model is.
 *
 * @param usedTokens the tokens that are in the context now
 * @param windowTokens the size of the window; absent if the agent does not say
 */
public record ContextUsage(long usedTokens, @Nullable Long windowTokens) {}
