package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * The name and address on a user's commits. An absent field stays as it is. Null or the empty
 * string clears a field.
 */
public record ProfileChange(@Nullable String gitName, @Nullable String gitEmail) {}
