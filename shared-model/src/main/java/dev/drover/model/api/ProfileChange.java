package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * Changes what a user's commits carry. An absent field stays as it is, and an empty one is cleared.
 */
public record ProfileChange(@Nullable String gitName, @Nullable String gitEmail) {}
