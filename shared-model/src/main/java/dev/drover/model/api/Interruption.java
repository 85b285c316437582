package dev.drover.model.api;

import dev.drover.model.PromptId;
import org.jspecify.annotations.Nullable;

/**
 * Names the turn to interrupt.
 *
 * @param turn the turn's id; by default the running turn, or else the next one
 */
public record Interruption(@Nullable PromptId turn) {}
